import type { Profiles } from '../children/profiles';
import type { FormField } from '../model';
import type { Templates } from '../Scope';
import type { CrdEntry, WrittenField } from './katalogSyntax';

export interface FieldDefinition extends Omit<
  WrittenField,
  'path' | 'default'
> {
  key: string;
  bucket: FormField['bucket'];
  path: string[];
  /** Only of a label or an annotation. */
  default?: string;
  /** From `value` or `values`: what is written instead of the input. */
  outputs?: { path: string[]; template: string }[];
}

/** What a Katalog says of one kind, checked. */
export interface Definition {
  entry: CrdEntry;
  /** In the order of the form. */
  fields: FieldDefinition[];
  templates: Templates;
  notes: { name: string; expression: string }[];
  profiles: Profiles;
  /** The key of the first condition on the clock. */
  clockKey?: string;
  /** The key of the first `unique`. */
  instancesKey?: string;
}

export const pathsOf = (field: FieldDefinition): string[][] =>
  field.outputs?.map(({ path }) => path) ?? [field.path];
