import { compareCodePoints, withGoExponent } from '../../go';
import { excerpt, isFields, type Fields } from '../../kubernetes';
import { requireTextFits, TEMPLATE_LIMITS, type Budget } from './limits';
import { pastLimit } from './TemplateError';

// Values are JSON data. A whole number may also be a bigint.

export const isNil = (value: unknown): value is null | undefined =>
  value === null || value === undefined;

export const isNumber = (value: unknown): value is number | bigint =>
  typeof value === 'number' || typeof value === 'bigint';

export const narrowed = (value: bigint): number | bigint =>
  Number.isSafeInteger(Number(value)) ? Number(value) : value;

/** Describes a value for an error message. */
export function describe(value: unknown): string {
  if (isNil(value)) return 'a missing value';
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'string')
    return `the string ${JSON.stringify(excerpt(value, 40))}`;
  if (isNumber(value)) return `the number ${value}`;
  return typeof value === 'boolean' ? `the boolean ${value}` : 'a map';
}

export function keysOf(map: Fields, budget: Budget): string[] {
  const keys = Object.keys(map);
  budget.spend(keys.length);
  return keys;
}

export function entriesOf(map: Fields, budget: Budget): [string, unknown][] {
  const keys = keysOf(map, budget);
  budget.spendOnText(keys.reduce((sum, key) => sum + key.length, 0));
  return keys.sort(compareCodePoints).map(key => [key, map[key]]);
}

export function isTruthy(value: unknown, budget: Budget): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return isFields(value) ? keysOf(value, budget).length > 0 : Boolean(value);
}

export function showNumber(value: number | bigint): string {
  if (typeof value === 'bigint' || Number.isInteger(value))
    return String(value);
  return Math.abs(value) < 1e-4
    ? withGoExponent(value.toExponential())
    : String(value);
}

/** Joins texts, and stops as soon as they are too long. */
export class TextBuilder {
  text = '';

  constructor(private readonly budget: Budget) {}

  add(part: string): void {
    requireTextFits(this.text.length + part.length);
    this.budget.spendOnText(part.length);
    this.text += part;
  }
}

/** As Go prints it, except that a missing value is empty. */
export function show(root: unknown, budget: Budget): string {
  if (typeof root === 'string') return root;
  if (isNil(root)) return '';
  const output = new TextBuilder(budget);

  function write(value: unknown, depth: number) {
    budget.spend();
    if (depth > TEMPLATE_LIMITS.nesting)
      throw pastLimit('a value nests deeper than', TEMPLATE_LIMITS.nesting);
    if (Array.isArray(value)) {
      output.add('[');
      value.forEach((item, index) => {
        if (index > 0) output.add(' ');
        write(item, depth + 1);
      });
      output.add(']');
    } else if (isFields(value)) {
      output.add('map[');
      entriesOf(value, budget).forEach(([key, item], index) => {
        output.add(`${index > 0 ? ' ' : ''}${key}:`);
        write(item, depth + 1);
      });
      output.add(']');
    } else if (isNumber(value)) {
      output.add(showNumber(value));
    } else {
      const isPlain = typeof value === 'string' || typeof value === 'boolean';
      output.add(isPlain ? String(value) : '<nil>');
    }
  }

  write(root, 0);
  return output.text;
}
