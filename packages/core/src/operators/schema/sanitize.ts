import { sortedSet } from '../../collections';
import {
  isFields,
  listAt,
  numberAt,
  shortened,
  stringAt,
  stringsAt,
  valueAt,
  type Fields,
} from '../../kubernetes';
import { inertMarkdown } from '../text';

/** How much of a schema to keep. The root is at depth 0. */
export interface Detail {
  depth: number;
  describedDepth: number;
  descriptionLength: number;
}

/** The characters left, counted generously. Below zero the result cannot fit, so the work stops. */
export interface Budget {
  left: number;
}

const TYPES = ['object', 'array', 'string', 'integer', 'number', 'boolean'];
const FLAGS = [
  'nullable',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'x-kubernetes-preserve-unknown-fields',
  'x-kubernetes-embedded-resource',
];
const MAX_VALUE_LENGTH = 4096;
/** Viewers build an example that meets each minimum. */
const MAX_SIZES = { min: 100, max: Infinity };

export function schemaOfVersion(crd: unknown, version: string): unknown {
  const found = listAt(crd, 'spec', 'versions').find(
    item => stringAt(item, 'name') === version,
  );
  return valueAt(found, 'schema', 'openAPIV3Schema');
}

export function propertiesOf(schema: unknown): [string, unknown][] {
  const properties = valueAt(schema, 'properties');
  return isFields(properties) ? Object.entries(properties) : [];
}

// A viewer would fetch what `$ref` names, and the catalog what `$text` does.
const isPlainKey = (key: string) => !key.startsWith('$') && key !== '__proto__';

function isPlainValue(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return (
    depth < 10 &&
    Object.entries(value).every(
      ([key, inner]) => isPlainKey(key) && isPlainValue(inner, depth + 1),
    )
  );
}

function literal<T>(value: T): T | undefined {
  const isSafe =
    value !== undefined &&
    isPlainValue(value) &&
    JSON.stringify(value).length <= MAX_VALUE_LENGTH;
  return isSafe ? value : undefined;
}

function constraintsOf(schema: unknown): Fields {
  const options = listAt(schema, 'enum').map(it => JSON.stringify(literal(it)));
  const isListable = options.length > 0 && options.every(Boolean);
  const fields: Fields = {
    format: literal(stringAt(schema, 'format')),
    pattern: literal(stringAt(schema, 'pattern')),
    default: literal(valueAt(schema, 'default')),
    enum: isListable
      ? literal([...new Set(options)].map(it => JSON.parse(it) as unknown))
      : undefined,
    minimum: numberAt(schema, 'minimum'),
    maximum: numberAt(schema, 'maximum'),
  };
  for (const flag of FLAGS) {
    if (valueAt(schema, flag) === true) fields[flag] = true;
  }
  if (fields.minimum === undefined) delete fields.exclusiveMinimum;
  if (fields.maximum === undefined) delete fields.exclusiveMaximum;
  for (const measure of ['Length', 'Items', 'Properties']) {
    for (const [bound, most] of Object.entries(MAX_SIZES)) {
      const key = bound + measure;
      const size = numberAt(schema, key) ?? -1;
      if (Number.isInteger(size) && size >= 0 && size <= most)
        fields[key] = size;
    }
  }
  return fields;
}

/** Rebuilds a tenant's schema from the keywords that are valid OpenAPI 3.0 and harmless. */
export function sanitizeSchema(
  root: unknown,
  detail: Detail,
  budget: Budget,
): Fields {
  function membersOf(schema: unknown, depth: number): Fields {
    const inner = (member: unknown) =>
      isFields(member) ? rebuild(member, depth + 1) : undefined;
    const properties = new Map(
      propertiesOf(schema).filter(([key]) => isPlainKey(key)),
    );
    for (const key of properties.keys()) budget.left -= key.length + 5;
    if (budget.left < 0) return {};
    const required = sortedSet(stringsAt(schema, 'required')).filter(name =>
      properties.has(name),
    );
    const items = inner(valueAt(schema, 'items'));
    return {
      required: required.length > 0 ? required : undefined,
      properties:
        properties.size > 0
          ? Object.fromEntries(
              Array.from(properties, ([key, it]) => [key, inner(it) ?? {}]),
            )
          : undefined,
      ...(items && { items }),
      additionalProperties: inner(valueAt(schema, 'additionalProperties')),
    };
  }

  function rebuild(schema: unknown, depth: number): Fields {
    if (budget.left < 0) return {};
    const type = TYPES.find(name => name === stringAt(schema, 'type'));
    const text = stringAt(schema, 'description');
    const description =
      text && depth <= detail.describedDepth
        ? inertMarkdown(shortened(text, detail.descriptionLength))
        : undefined;
    budget.left -= (type ? 12 : 0) + (description?.length ?? 0);
    return {
      type,
      description,
      ...constraintsOf(schema),
      ...(valueAt(schema, 'x-kubernetes-int-or-string') === true && {
        anyOf: [{ type: 'integer' }, { type: 'string' }],
      }),
      ...(type === 'array' && { items: {} }),
      ...(depth < detail.depth && membersOf(schema, depth)),
    };
  }

  return rebuild(root, 0);
}
