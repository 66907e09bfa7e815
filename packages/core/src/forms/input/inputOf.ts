import { stableJson } from '../../collections/stableJson';
import { stringAt, valueAt, type Fields } from '../../kubernetes';
import { shortHash } from '../../workloads/names';
import { pathsOf, type FieldDefinition, type Target } from '../Target';
import type { FormInput } from '../model';
import { isEmpty } from '../values';
import { coerce } from './coerce';
import { describeForm } from './describeForm';

/** A template cannot be run backwards, so what went into `value` and `values` is kept here. */
export const INPUT_ANNOTATION = 'capstan/form-input';
export const INPUT_PATH = ['metadata', 'annotations', INPUT_ANNOTATION];

/** Tells whether a field's outputs were changed by other means since. */
export const digestOfOutputs = (field: FieldDefinition, resource: Fields) =>
  shortHash(stableJson(pathsOf(field).map(it => valueAt(resource, ...it))));

export function rememberedInput(field: FieldDefinition, resource: Fields) {
  const record = coerce(stringAt(resource, ...INPUT_PATH), 'object').value;
  const digest = stringAt(record, field.key, 'digest');
  return digest === digestOfOutputs(field, resource)
    ? valueAt(record, field.key, 'value')
    : undefined;
}

/** A resource as flat input, with `name`, to reopen its form. */
export function inputOf(
  target: Target,
  resource: Fields,
  schema?: unknown,
): FormInput {
  const { fields, asksNamespace } = describeForm(target, schema);
  const entries = target.definition.fields.map((field, index) => {
    const { type } = fields[index];
    const stored = field.values ? undefined : valueAt(resource, ...field.path);
    const found = (field.outputs && rememberedInput(field, resource)) ?? stored;
    // A value of the wrong type is shown as it is, so that it can be corrected.
    const isReady =
      ['string', 'array', 'object'].includes(type) || isEmpty(found);
    return [field.key, isReady ? found : (coerce(found, type).value ?? found)];
  });
  const parts = asksNamespace ? ['name', 'namespace'] : ['name'];
  const all = [
    ...parts.map(part => [part, stringAt(resource, 'metadata', part)]),
    ...entries,
  ];
  return Object.fromEntries(all.filter(([, value]) => !isEmpty(value)));
}
