import { LRUCache } from 'lru-cache';
import type { RE2JS } from 're2js';
import { isFields } from '../../kubernetes';
import { compilePattern, TOO_LARGE } from '../../patterns/compilePattern';
import { LIMITS } from '../limits';
import { booleanOf, isEmpty, numberOf, splitCommas, textOf } from '../values';

/** `undefined` if the operand is no valid pattern or bound. */
type Comparison = (
  value: unknown,
  operand: string,
  valueType?: string,
) => boolean | undefined;

const patterns = new LRUCache<string, RE2JS | string>({
  max: 200,
  memoMethod: compilePattern,
});

const compile = (pattern: string) =>
  pattern.length > LIMITS.pattern ? TOO_LARGE : patterns.memo(pattern);

export const isPatternTooLarge = (pattern: string) =>
  compile(pattern) === TOO_LARGE;

export function matchesRegex(text: string, pattern: string) {
  const compiled = compile(pattern);
  return typeof compiled === 'string'
    ? undefined
    : compiled.matcher(text).find();
}

function canonical(text: string, valueType = 'string') {
  if (valueType === 'string') return text;
  return (valueType === 'bool' ? booleanOf(text) : numberOf(text)) ?? text;
}

const equals: Comparison = (value, operand, valueType) =>
  canonical(textOf(value), valueType) === canonical(operand, valueType);

const oneOf: Comparison = (value, operand, valueType) =>
  splitCommas(operand).some(item => equals(value, item, valueType));

const exists: Comparison = value =>
  !isEmpty(value) && !['[]', '{}'].includes(textOf(value));

const onText =
  (test: (text: string, operand: string) => boolean | undefined): Comparison =>
  (value, operand) =>
    test(textOf(value), operand);

const onNumber =
  (count: number, test: (n: number, ...bounds: number[]) => boolean) =>
  (value: unknown, operand: string) => {
    const parts = splitCommas(operand);
    const bounds = parts.flatMap(part => numberOf(part) ?? []);
    if (parts.length !== count || bounds.length !== count) return undefined;
    const number = numberOf(textOf(value));
    return number !== undefined && test(number, ...bounds);
  };

const not =
  (comparison: Comparison): Comparison =>
  (...args) =>
    !comparison(...args);

const contains = onText((text, part) => text.includes(part));
const prefix = onText((text, part) => text.startsWith(part));
const suffix = onText((text, part) => text.endsWith(part));

function typeName(value: unknown): string {
  if (value === undefined || value === null) return 'null';
  if (typeof value === 'object') return isFields(value) ? 'map' : 'list';
  return typeof value === 'boolean' ? 'bool' : typeof value;
}

const TYPE_ALIASES = new Map([
  ['object', 'map'],
  ['array', 'list'],
  ['slice', 'list'],
  ['boolean', 'bool'],
]);

const typeOf: Comparison = (value, operand) => {
  const name = operand.trim().toLowerCase();
  return typeName(value) === (TYPE_ALIASES.get(name) ?? name);
};

export const NUMERIC = new Map<string, Comparison>([
  ['gt', onNumber(1, (n, bound) => n > bound)],
  ['lt', onNumber(1, (n, bound) => n < bound)],
  ['gte', onNumber(1, (n, bound) => n >= bound)],
  ['lte', onNumber(1, (n, bound) => n <= bound)],
  ['between', onNumber(2, (n, low, high) => n >= low && n <= high)],
  ['notBetween', onNumber(2, (n, low, high) => n < low || n > high)],
]);

/** Every operator but `unique`, which needs the other instances. */
export const COMPARISONS = new Map<string, Comparison>([
  ['equals', equals],
  ['notEquals', not(equals)],
  ['contains', contains],
  ['notContains', not(contains)],
  ['prefix', prefix],
  ['notPrefix', not(prefix)],
  ['suffix', suffix],
  ['notSuffix', not(suffix)],
  ['in', oneOf],
  ['notIn', not(oneOf)],
  ['exists', exists],
  ['notExists', not(exists)],
  ['regex', onText(matchesRegex)],
  ...NUMERIC,
  ['typeOf', typeOf],
  ...['Map', 'List', 'String', 'Number', 'Bool', 'Null'].map(
    (name): [string, Comparison] => [`type${name}`, it => typeOf(it, name)],
  ),
]);
