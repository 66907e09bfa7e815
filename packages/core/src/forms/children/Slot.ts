import {
  formatQuantity,
  parseQuantity,
} from '../../admission/objects/quantity';
import type { NameRule } from '../names';
import { booleanOf, integerOf } from '../values';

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
