import {
  formatQuantity,
  parseQuantity,
} from '../../admission/objects/quantity';
import { isFields, mapValues, messageOf } from '../../kubernetes';
import type { NameRule } from '../names';
import type { Scope } from '../Scope';
import { booleanOf, integerOf, quoted } from '../values';

/** How to turn a template's text into a manifest's value. */
export interface SlotType<T> {
  parse(text: string): T | undefined;
  expected: string;
  /** Unless this is set, empty text leaves the key out. */
  keepsEmpty?: boolean;
}

/** A value in a child, which may be a template. */
export class Slot<T = unknown> {
  constructor(
    readonly source: string,
    readonly type: SlotType<T>,
    readonly isRequired = false,
  ) {}
}

export const textLike = (rule: NameRule): SlotType<string> => ({
  parse: text => (rule.test(text) ? text : undefined),
  expected: rule.expected,
});

export const wordOf = (...words: string[]): SlotType<string> => ({
  parse: text => words.find(it => it.toLowerCase() === text.toLowerCase()),
  expected: `one of: ${words.join(', ')}`,
});

const integerIn = (min: number, max: number): SlotType<number> => ({
  parse(text) {
    const number = integerOf(text) ?? NaN;
    return number >= min && number <= max ? number : undefined;
  },
  expected: `a whole number from ${min} to ${max}`,
});

export const TEXT: SlotType<string> = { parse: it => it, expected: 'text' };
export const ANY_TEXT: SlotType<string> = { ...TEXT, keepsEmpty: true };
export const COUNT = integerIn(0, 2 ** 31 - 1);
export const PORT = integerIn(1, 65_535);

export const IMAGE = textLike({
  test: text => !/\s/.test(text),
  expected: 'an image, without spaces',
});

export const BOOLEAN: SlotType<boolean> = {
  parse: booleanOf,
  expected: 'true or false',
};

export const PORT_OR_NAME: SlotType<number | string> = {
  parse: text =>
    /^[a-z][-a-z0-9]{0,14}$/.test(text) ? text : PORT.parse(text),
  expected: `${PORT.expected}, or a port's name`,
};

export const COUNT_OR_PERCENT: SlotType<number | string> = {
  parse: text => (/^\d{1,3}%$/.test(text) ? text : COUNT.parse(text)),
  expected: 'a whole number or a percentage',
};

/** Spelled as the API server will store it, so that the two can be compared. */
export const QUANTITY: SlotType<string> = {
  parse(text) {
    const quantity = /^\.?\d/.test(text) ? parseQuantity(text) : text;
    return typeof quantity === 'string' ? undefined : formatQuantity(quantity);
  },
  expected: 'a quantity such as 250m or 512Mi',
};

/** An entry with a value in the place of each slot. An empty one is left out. */
export type Filled<T> =
  T extends Slot<infer Value>
    ? Value
    : T extends object
      ? { [Key in keyof T]: Filled<T[Key]> }
      : T;

/** Why a child cannot be made. */
export class ChildFault extends Error {
  constructor(
    /** The key in the Katalog. */
    readonly key: string,
    message: string,
    /** The template at fault, which may point to an input. */
    readonly source = '',
    /** The message for a form's user, to be put after that input's label. */
    readonly fault?: string,
  ) {
    super(message);
  }
}

function fillSlot(
  { source, type, isRequired }: Slot,
  key: string,
  scope: Scope,
) {
  let text: string;
  try {
    text = scope.render(source);
  } catch (error) {
    throw new ChildFault(key, messageOf(error), source);
  }
  if (text === '' && isRequired)
    throw new ChildFault(
      key,
      'it is required, but has no value',
      source,
      'is required',
    );
  if (text === '' && !type.keepsEmpty) return undefined;
  const value = type.parse(text);
  if (value === undefined)
    throw new ChildFault(
      key,
      `${quoted(text)} must be ${type.expected}`,
      source,
      `gives ${quoted(text)}, which must be ${type.expected}`,
    );
  return value;
}

function fillAny(value: unknown, key: string, scope: Scope): unknown {
  if (value instanceof Slot) return fillSlot(value, key, scope);
  if (Array.isArray(value))
    return value.map((item, index) => fillAny(item, `${key}[${index}]`, scope));
  if (!isFields(value)) return value;
  return mapValues(value, (item, name) =>
    fillAny(item, `${key}.${name}`, scope),
  );
}

export const fill = <T>(entry: T, key: string, scope: Scope) =>
  fillAny(entry, key, scope) as Filled<T>;
