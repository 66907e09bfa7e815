import { listAt, stringAt, valueAt } from '../../kubernetes';
import type { FormFieldType } from '../model';

const TYPES = [
  'string',
  'integer',
  'number',
  'boolean',
  'array',
  'object',
] as const;

export function schemaAt(schema: unknown, path: readonly string[]): unknown {
  return path.reduce(
    (node, key) =>
      valueAt(node, 'properties', key) ?? valueAt(node, 'additionalProperties'),
    schema,
  );
}

export const typeOfSchema = (node: unknown): FormFieldType | undefined =>
  TYPES.find(type => type === stringAt(node, 'type'));

/** Whether every resource needs a value at this path under `spec`. */
export function isRequiredBy(schema: unknown, path: readonly string[]) {
  return path.every(
    (key, depth) =>
      depth === 0 ||
      listAt(schemaAt(schema, path.slice(0, depth)), 'required').includes(key),
  );
}
