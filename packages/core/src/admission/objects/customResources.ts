import { isFields, mapValues, valueAt, type Fields } from '../../kubernetes';
import { copyOf, fieldsAt } from './data';

const ENVELOPE = ['apiVersion', 'kind', 'metadata'];
// Defaults inside list items multiply, so a small schema can make a huge object.
const MAX_VALUES = 1_000_000;

/** A custom resource as its CRD's schema leaves it: pruned, and with its defaults. */
export function applySchema(resource: Fields, rootSchema: Fields): Fields {
  let visited = 0;

  function shapeFields(value: Fields, schema: Fields, isResource: boolean) {
    const properties = fieldsAt(schema, 'properties');
    const shaped = mapValues(value, (item, key) => {
      if (isResource && ENVELOPE.includes(key)) return item;
      const own = valueAt(properties, key) ?? schema.additionalProperties;
      if (isFields(own)) return shape(item, own);
      return own || schema['x-kubernetes-preserve-unknown-fields']
        ? item
        : undefined;
    });
    const defaults = mapValues(properties, (own, key) =>
      Object.hasOwn(shaped, key) ? undefined : shape(undefined, fieldsAt(own)),
    );
    return { ...shaped, ...defaults };
  }

  function shape(given: unknown, schema: Fields): unknown {
    if (given === null && schema.nullable === true) return null;
    const value = given ?? copyOf(schema.default) ?? undefined;
    if (value !== undefined && ++visited > MAX_VALUES)
      throw new RangeError(`its CRD gives it more than ${MAX_VALUES} values`);
    const { items } = schema;
    if (Array.isArray(value) && isFields(items))
      return value.map(item => shape(item, items) ?? null);
    if (!isFields(value)) return value;
    const isEmbedded = schema['x-kubernetes-embedded-resource'] === true;
    return shapeFields(value, schema, isEmbedded);
  }

  return shapeFields(resource, rootSchema, true);
}
