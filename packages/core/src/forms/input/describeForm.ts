import {
  listAt,
  numberAt,
  stringAt,
  valueAt,
  withoutUndefined,
} from '../../kubernetes';
import type { FieldDefinition, Target } from '../Target';
import type { FormField } from '../model';
import { isTemplate } from '../templates';
import { textOf } from '../values';
import { coerce } from './coerce';
import {
  isRequiredBy,
  optionalParent,
  schemaAt,
  typeOfSchema,
} from './crdSchema';
import { nameRuleOf } from './nameRule';

/** The CRD describes what is stored, so it says nothing of an input that is translated. */
export function schemaOfInput(field: FieldDefinition, schema: unknown) {
  return field.bucket === 'fields' && !field.outputs
    ? schemaAt(schema, field.path)
    : undefined;
}

export function boundsOf(node: unknown) {
  const isSet = (key: string) => valueAt(node, key) === true || undefined;
  return {
    minimum: numberAt(node, 'minimum'),
    maximum: numberAt(node, 'maximum'),
    exclusiveMinimum: isSet('exclusiveMinimum'),
    exclusiveMaximum: isSet('exclusiveMaximum'),
    minLength: numberAt(node, 'minLength'),
    maxLength: numberAt(node, 'maxLength'),
    pattern: stringAt(node, 'pattern'),
  };
}

function describeField(field: FieldDefinition, schema: unknown): FormField {
  const { key, bucket, path, placeholder, category, when, or } = field;
  if (field.schema) {
    const { label = key, schema: own } = field;
    const tree = { key, bucket, path, label, schema: own };
    return { ...tree, type: 'object', required: false, order: 0 };
  }
  const node = schemaOfInput(field, schema);
  const listed = field.enum ?? listAt(node, 'enum').map(textOf).filter(Boolean);
  const plain = field.type ?? typeOfSchema(node) ?? 'string';
  const isChoice = listed.length > 0 && plain !== 'boolean';
  const type = isChoice || plain === 'enum' ? 'enum' : plain;

  const stated = field.override ?? field.default;
  const given = stated ?? valueAt(node, 'default');
  // A CRD's default is text, whatever it looks like.
  const isComputed = stated !== undefined && isTemplate(stated);
  const prefilled = isComputed ? undefined : coerce(given, type).value;
  const isFixed = field.override !== undefined;
  const isNeeded =
    node !== undefined && given === undefined && isRequiredBy(schema, path);
  const required = field.required ?? field.isRequiredOnce ?? isNeeded;
  const group =
    bucket === 'fields' && !field.values && !required && !isFixed
      ? optionalParent(schema, path)
      : undefined;
  const isNeededInGroup =
    group && given === undefined && isRequiredBy(schema, path, group.length);

  return withoutUndefined({
    key,
    bucket,
    path,
    label: field.label ?? key,
    // Until the CRD gives the choices, any text will do.
    type: type === 'enum' && !isChoice ? 'string' : type,
    required,
    group: group?.join('.'),
    requiredInGroup: isNeededInGroup || undefined,
    order: field.order ?? 0,
    placeholder,
    hint: field.hint ?? stringAt(node, 'description'),
    category,
    disabled: field.disabled ?? (isFixed ? 'Set automatically' : undefined),
    enum: isChoice ? listed : undefined,
    default: prefilled,
    ...boundsOf(node),
    when,
    or,
  });
}

/** A target's flat form. Plain JSON. */
export type Form = ReturnType<typeof describeForm>;

/** `schema` is the `openAPIV3Schema` of the CRD's version. */
export function describeForm(target: Target, schema?: unknown) {
  const { entry, notes } = target.definition;
  const fields = target.definition.fields.map(it => describeField(it, schema));
  const guards = JSON.stringify(fields.map(({ when, or }) => [when, or]));
  return withoutUndefined({
    target: target.name,
    title: target.wholeKind?.title ?? target.kind,
    description:
      entry.serve?.description ??
      entry.description ??
      stringAt(schema, 'description') ??
      '',
    category: entry.serve?.category,
    /** In display order. */
    fields,
    /** The keys of the required fields. */
    required: fields.filter(it => it.required).map(it => it.key),
    /** Whether the input needs `name`, because the Katalog has no `serve.name`. */
    asksName: entry.serve?.name === undefined,
    /** Whether it needs `namespace` too. */
    asksNamespace: target.namespaced && entry.serve?.namespace === undefined,
    /** What a name must be, to follow "It must be". */
    nameRule: nameRuleOf(target).expected,
    /** The Katalog's own notes, if a field's condition is a template. */
    notes: isTemplate(guards) ? notes : undefined,
  });
}
