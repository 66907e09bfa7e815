import { isFields, tryParseJson } from '../../kubernetes';
import { LIMITS } from '../limits';
import type { FormFieldType } from '../model';
import {
  booleanOf,
  integerOf,
  isEmpty,
  isTooDeep,
  numberOf,
  textOf,
} from '../values';

/** Has neither key if the input is empty. A `fault` is put after the field's label. */
export interface Coerced {
  value?: unknown;
  fault?: string;
}

const or = (value: unknown, fault: string): Coerced =>
  value === undefined ? { fault } : { value };

function toList(input: unknown, itemType?: FormFieldType): Coerced {
  let items = input;
  if (typeof input === 'string')
    items = input.startsWith('[') ? tryParseJson(input) : input.split(/[,\n]/);
  if (!Array.isArray(items)) return { fault: 'must be a list' };
  const results = items.map(item => coerce(item, itemType));
  const fault = results.find(it => it.fault)?.fault;
  if (fault) return { fault: `has an item that ${fault}` };
  return { value: results.map(it => it.value).filter(it => it !== undefined) };
}

function toMap(input: unknown): Coerced {
  const value = typeof input === 'string' ? tryParseJson(input) : input;
  if (!isFields(value)) return { fault: 'must be a JSON object' };
  return coerce(value, undefined);
}

/** Gives an input its field's type. Without a type, it keeps its own. */
export function coerce(
  raw: unknown,
  type: FormFieldType | undefined,
  itemType?: FormFieldType,
): Coerced {
  if (isTooDeep(raw, LIMITS.depth))
    return {
      fault: `must not be nested more than ${LIMITS.depth} levels deep`,
    };
  if (textOf(raw).length > LIMITS.value)
    return { fault: `must be at most ${LIMITS.value} characters` };
  // Only a single line is trimmed, as space around several lines may matter.
  const isLine = typeof raw === 'string' && !raw.trim().includes('\n');
  const input = isLine ? raw.trim() : raw;
  if (isEmpty(input)) return {};

  const text = textOf(input);
  switch (type) {
    case undefined:
      return { value: input };
    case 'integer':
      return or(integerOf(text), 'must be a whole number');
    case 'number':
      return or(numberOf(text), 'must be a number');
    case 'boolean':
      return or(booleanOf(text), 'must be true or false');
    case 'array':
      return toList(input, itemType);
    case 'object':
      return toMap(input);
    default:
      return or(typeof input === 'object' ? undefined : text, 'must be text');
  }
}
