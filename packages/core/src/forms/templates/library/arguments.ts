import { numberOf as parseNumber } from '../../values';
import type { Budget } from '../limits';
import { Fault } from '../TemplateError';
import { describe, isNil, isNumber, showNumber } from '../values';

export interface BuiltIn {
  /** As in `trim TEXT CHARACTERS`. `[X]` is optional, and `X...` repeats. */
  usage: string;
  least: number;
  most: number;
  /** The truth of an argument after which the rest are not evaluated. */
  stopsAt?: boolean;
  run(args: unknown[], budget: Budget): unknown;
}

export function builtIn(
  usage: string,
  run: BuiltIn['run'],
  stopsAt?: boolean,
): BuiltIn {
  const parameters = usage.split(' ').slice(1);
  const least = parameters.filter(name => !name.startsWith('[')).length;
  const most = usage.includes('...') ? Infinity : parameters.length;
  return { usage, least, most, stopsAt, run };
}

export const expected = (what: string, value: unknown) =>
  new Fault(`expected ${what} but got ${describe(value)}`);

/** A missing value is empty, and a number or boolean is spelled out. */
export function textOf(value: unknown): string {
  if (isNil(value)) return '';
  if (isNumber(value)) return showNumber(value);
  if (typeof value === 'string' || typeof value === 'boolean')
    return String(value);
  throw expected('a string', value);
}

/** `undefined` unless it is a number, or a string that spells one. */
export function readNumeric(value: unknown): number | undefined {
  if (typeof value === 'string') return parseNumber(value);
  const number = isNumber(value) ? Number(value) : NaN;
  return Number.isFinite(number) ? number : undefined;
}

export function numberOf(value: unknown): number {
  const number = readNumeric(value);
  if (number === undefined) throw expected('a number', value);
  return number;
}

export function integerOf(value: unknown): number {
  const number = readNumeric(value) ?? NaN;
  if (!Number.isInteger(number)) throw expected('a whole number', value);
  return number;
}

/** Keeps every digit of a whole number beyond 2^53. */
export function exactOf(value: unknown): bigint | undefined {
  if (typeof value === 'bigint') return value;
  if (typeof value === 'string' && /^[+-]?\d{1,20}$/.test(value.trim()))
    return BigInt(value);
  const number = readNumeric(value) ?? NaN;
  return Number.isInteger(number) ? BigInt(number) : undefined;
}

const TRUTH = new Map([
  ...['true', 'yes', 'on', '1'].map(word => [word, true] as const),
  ...['false', 'no', 'off', '0', ''].map(word => [word, false] as const),
]);

export function booleanOf(value: unknown): boolean {
  if (isNil(value) || isNumber(value) || typeof value === 'boolean')
    return Boolean(value);
  const truth =
    typeof value === 'string'
      ? TRUTH.get(value.trim().toLowerCase())
      : undefined;
  if (truth === undefined) throw expected('true or false', value);
  return truth;
}
