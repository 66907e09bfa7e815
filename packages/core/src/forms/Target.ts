import type { FormValueSchema } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Profiles } from './children/profiles';
import type { CrdEntry, WrittenField } from './katalog/katalogSyntax';
import type { FormField, KatalogProblem } from './model';
import type { Templates } from './Scope';

/** One entry of a Katalog's `spec.crds`. */
export interface Target {
  /** `serve.target`, else the kind in lower case. */
  name: string;
  /** `serve.enabled`. An entry without a form still has rules and children. */
  served: boolean;
  file: string;
  /** Such as `spec.crds.shop`. */
  key: string;
  line?: number;
  group: string;
  version: string;
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  /** False for a form of another source, whose resources `capstan render` knows nothing of. */
  isFromKatalog: boolean;
  /** Set for a form that is made from its kind's whole schema. */
  wholeKind?: {
    title?: string;
    /** Whether a resource that names no component is an entity of its own. */
    isInstance: boolean;
    hasSpec: boolean;
    maxNameLength: number;
  };
  /** Whether a result can change with the time alone. */
  usesClock: boolean;
  /** Whether a rule or condition needs the kind's other instances. */
  usesInstances: boolean;
  /** Internal to this package's functions. It is not JSON. */
  definition: Definition;
}

export interface Katalog {
  /** Empty if there are errors. */
  targets: Target[];
  errors: KatalogProblem[];
  warnings: KatalogProblem[];
}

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
  /** Set for a field that holds a whole tree of values. */
  schema?: FormValueSchema;
  /** A new resource needs it and an edit cannot clear it, but an edit need not add it. */
  isRequiredOnce?: boolean;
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
