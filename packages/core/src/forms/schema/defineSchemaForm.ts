import {
  excerpt,
  listAt,
  messageOf,
  numberAt,
  stringAt,
  valueAt,
} from '../../kubernetes';
import { schemaAt } from '../input/crdSchema';
import { defineForm } from '../katalog/parseKatalog';
import { LIMITS } from '../limits';
import type { KatalogProblem, SchemaFormDefinition } from '../model';
import type { FieldDefinition, Katalog } from '../Target';
import { SchemaReader } from './readSchema';

/** The name may become an entity's, and a label's value. */
const MAX_NAME_LENGTH = 63;
const STANDARD_KEYS = ['apiVersion', 'kind', 'metadata', 'spec', 'status'];

/** Who owns the resource, what it belongs to, and what is to make it. */
function ownFields(form: SchemaFormDefinition): FieldDefinition[] {
  const { annotationPrefix, compositions, isInstance } = form;
  const annotation = (key: string, label: string, hint: string) => ({
    key,
    label,
    hint,
    type: 'string' as const,
    bucket: 'annotations' as const,
    path: ['metadata', 'annotations', `${annotationPrefix}/${key}`],
  });
  const more = isInstance
    ? 'Without one, it gets an entry of its own in the catalog.'
    : 'It is edited and retired on that component’s page.';
  const fields: FieldDefinition[] = [
    {
      ...annotation('owner', 'Owner', 'The team that may change it.'),
      isRequiredOnce: true,
    },
    {
      ...annotation(
        'component',
        'Component',
        `The owner’s component that it belongs to. ${more}`,
      ),
      isRequiredOnce: !isInstance,
    },
  ];
  if (compositions && compositions.names.length > 0)
    fields.push({
      key: 'composition',
      label: 'Composition',
      hint: 'How the platform makes it.',
      placeholder: compositions.default
        ? `Default: ${compositions.default}`
        : 'Chosen by the platform',
      type: 'enum',
      enum: compositions.names.slice(0, LIMITS.list),
      bucket: 'fields',
      path: ['spec', ...compositions.path],
    });
  return fields;
}

const openOnly = (schema: unknown) => ({
  'x-kubernetes-preserve-unknown-fields': valueAt(
    schema,
    'x-kubernetes-preserve-unknown-fields',
  ),
});

/** Throws if no form can be made of the schema. */
function readSpec(form: SchemaFormDefinition) {
  const { schema, written, managed = [], hide = [] } = form;
  const outside = Object.keys(Object(valueAt(schema, 'properties'))).filter(
    key => !STANDARD_KEYS.includes(key),
  );
  const needed = outside.find(key => listAt(schema, 'required').includes(key));
  if (needed)
    throw new Error(`the kind requires ${needed}, and a form writes only spec`);

  const node = valueAt(schema, 'properties', 'spec');
  const isOpen = valueAt(schema, 'x-kubernetes-preserve-unknown-fields');
  const reader = new SchemaReader(new Set([...managed, ...hide]));
  const spec =
    node || isOpen
      ? reader.read(
          { type: 'object', ...Object(node ?? openOnly(schema)) },
          valueAt(written, 'properties', 'spec'),
        )
      : undefined;
  if (spec && spec.type !== 'object') throw new Error('spec is not an object');
  // A misspelt name would leave the field open to all.
  const unknown = hide.find(path => !reader.found.has(path));
  if (unknown)
    throw new Error(`hide names ${unknown}, which is not a field under spec`);
  const message = 'is outside spec, so the form does not ask for it';
  const warnings = outside.map(key => ({ key, message }));
  return { spec, warnings: [...warnings, ...reader.warnings] };
}

/**
 * Makes a form that asks for all of a kind's `spec`. Never throws.
 *
 * @param document - The name of the object that defines it.
 */
export function defineSchemaForm(
  document: string,
  form: SchemaFormDefinition,
): Katalog {
  const { apiTypes, target, category, namespaced, schema } = form;
  const failed = (key: string, message: string): Katalog => ({
    targets: [],
    errors: [{ file: document, key, message }],
    warnings: [],
  });
  if (form.namespace && !namespaced)
    return failed('namespace', `${apiTypes.kind} has no namespace`);
  let read;
  try {
    read = readSpec(form);
  } catch (error) {
    return failed('', messageOf(error));
  }

  const { spec } = read;
  const fields = ownFields(form);
  const described = stringAt(schema, 'description') ?? spec?.hint;
  const { targets, errors, warnings } = defineForm(document, {
    apiTypes,
    target,
    category,
    description: form.description ?? (described && excerpt(described, 600)),
    namespace: form.namespace,
    fields: Object.fromEntries(fields.map(it => [it.key, {}])),
  });
  if (spec)
    fields.push({
      key: 'spec',
      label: form.title ?? apiTypes.kind,
      bucket: 'fields',
      path: ['spec'],
      schema: spec,
    });
  const name = schemaAt(schema, ['metadata', 'name']);
  const wholeKind = {
    title: form.title,
    isInstance: form.isInstance,
    hasSpec: spec !== undefined,
    maxNameLength: Math.min(
      MAX_NAME_LENGTH,
      numberAt(name, 'maxLength') ?? Infinity,
    ),
  };
  const own = read.warnings.map((it): KatalogProblem => ({
    file: document,
    ...it,
  }));
  return {
    targets: targets.map(it => ({
      ...it,
      namespaced,
      wholeKind,
      definition: { ...it.definition, fields },
    })),
    errors,
    warnings: [...warnings, ...own].slice(0, LIMITS.problems),
  };
}
