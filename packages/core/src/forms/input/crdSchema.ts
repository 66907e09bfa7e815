import { listAt, stringAt, valueAt, type Fields } from '../../kubernetes';
import type { FormFieldType } from '../model';
import { pathsOf, type Target } from '../Target';
import { booleanOf, numberOf } from '../values';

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

const isListed = (schema: unknown, path: readonly string[]) =>
  listAt(schemaAt(schema, path.slice(0, -1)), 'required').includes(path.at(-1));

/** Whether the object at the first `from` steps of the path needs a value at its end. */
export function isRequiredBy(
  schema: unknown,
  path: readonly string[],
  from = 1,
) {
  return path.every(
    (_, depth) => depth < from || isListed(schema, path.slice(0, depth + 1)),
  );
}

/** The innermost object on the way to a value that a resource may leave out as a whole. */
export function optionalParent(schema: unknown, path: readonly string[]) {
  return path
    .map((_, length) => path.slice(0, length))
    .slice(2)
    .findLast(parent => {
      const node = schemaAt(schema, parent);
      return (
        node !== undefined &&
        valueAt(node, 'default') === undefined &&
        !isListed(schema, parent)
      );
    });
}

const mayNotBeText = (text: string) =>
  (numberOf(text) ?? booleanOf(text)) !== undefined || /^[[{](?!\{)/.test(text);

/**
 * The keys of the fields whose new text only the CRD can tell from a number, a
 * boolean or JSON. `current` is the resource before an edit.
 */
export function guessedFields(
  { definition }: Target,
  resource: Fields,
  current?: Fields,
): string[] {
  const isGuess = (path: string[]) => {
    const value = valueAt(resource, ...path);
    return (
      typeof value === 'string' &&
      value !== valueAt(current, ...path) &&
      mayNotBeText(value)
    );
  };
  return definition.fields
    .filter(it => it.bucket === 'fields' && it.type !== 'string')
    .filter(it => pathsOf(it).some(isGuess))
    .map(({ key }) => key);
}
