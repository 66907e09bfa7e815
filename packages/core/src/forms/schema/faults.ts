import type { FormValueSchema } from '@capstan-gitops/backstage-plugin-capstan-common';
import { z } from 'zod';
import { stableJson } from '../../collections/stableJson';
import { valueAt, type Fields } from '../../kubernetes';
import { numberFault, textFault } from '../bounds';

const accepts =
  (...schemas: z.ZodType[]) =>
  (text: string) =>
    schemas.some(it => it.safeParse(text).success);

const matches = (pattern: RegExp) => (text: string) => pattern.test(text);

/** Formats that are not here are left to the API server. */
const FORMATS = new Map<string, [(text: string) => boolean, string]>([
  ['date', [accepts(z.iso.date()), 'a date, such as 2030-01-31']],
  [
    'date-time',
    [
      text => accepts(z.iso.datetime({ offset: true }))(text.toUpperCase()),
      'a time, such as 2030-01-31T09:00:00Z',
    ],
  ],
  ['ipv4', [accepts(z.ipv4()), 'an IPv4 address']],
  ['ipv6', [accepts(z.ipv6()), 'an IPv6 address']],
  ['cidr', [accepts(z.cidrv4(), z.cidrv6()), 'a range, such as 10.0.0.0/16']],
  ['byte', [accepts(z.base64()), 'in base64']],
  ['email', [matches(/^[^@]+@[^@\s]+$/), 'an e-mail address']],
  ['uri', [matches(/^([a-z][a-z\d+.-]*:|\/)/i), 'a URI']],
  ['uuid', [matches(/^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i), 'a UUID']],
]);

/** Each fault is to follow the value's label. */
export function scalarFault(
  schema: FormValueSchema,
  value: unknown,
): string | undefined {
  const { format = '', multipleOf } = schema;
  if (schema.enum && !schema.enum.some(it => it === value))
    return `must be one of: ${schema.enum.join(', ')}`;
  if (typeof value === 'string') {
    const [isValid, expected] = FORMATS.get(format) ?? [];
    return isValid?.(value) === false
      ? `must be ${expected}`
      : textFault(schema, value);
  }
  if (typeof value !== 'number') return undefined;
  const times = multipleOf ? value / multipleOf : 0;
  if (Math.abs(times - Math.round(times)) > 1e-9)
    return `must be a multiple of ${multipleOf}`;
  const range = format === 'int32' && {
    minimum: -(2 ** 31),
    maximum: 2 ** 31 - 1,
  };
  return numberFault({ ...range, ...schema }, value);
}

export function sizeFault(
  { minItems = 0, maxItems = Infinity }: FormValueSchema,
  size: number,
): string | undefined {
  const entries = (count: number) =>
    `${count} ${count === 1 ? 'entry' : 'entries'}`;
  if (size < minItems) return `must have at least ${entries(minItems)}`;
  return size > maxItems ? `must have at most ${entries(maxItems)}` : undefined;
}

/** A property's value as the API server sees it. */
const effective = (schema: FormValueSchema, object: unknown, key: string) =>
  valueAt(object, key) ??
  schema.properties?.find(it => it.key === key)?.default;

export function alternativesFault(
  schema: FormValueSchema,
  object: Fields,
): string | undefined {
  const { oneOf, anyOf, properties } = schema;
  const complete = (sets: string[][]) =>
    sets.filter(keys =>
      keys.every(key => effective(schema, object, key) !== undefined),
    ).length;
  const labelOf = (key: string) =>
    properties?.find(it => it.key === key)?.label;
  const listed = (sets: string[][]) =>
    sets.map(keys => keys.map(labelOf).join(' and ')).join(', ');
  if (oneOf && complete(oneOf) !== 1)
    return `must have exactly one of: ${listed(oneOf)}`;
  return anyOf && complete(anyOf) === 0
    ? `must have at least one of: ${listed(anyOf)}`
    : undefined;
}

/** What tells an item from the others of its list, if they must differ. */
export function identityOfItem(
  { uniqueBy, items }: FormValueSchema,
  item: unknown,
): string | undefined {
  if (!uniqueBy || !items) return undefined;
  return stableJson(
    uniqueBy.length > 0
      ? uniqueBy.map(key => effective(items, item, key))
      : item,
  );
}
