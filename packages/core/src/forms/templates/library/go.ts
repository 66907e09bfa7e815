import { compareCodePoints } from '../../../go';
import { isFields, valueAt } from '../../../kubernetes';
import type { Budget } from '../limits';
import { Fault } from '../TemplateError';
import {
  describe,
  isNil,
  isNumber,
  isTruthy,
  keysOf,
  show,
  TextBuilder,
} from '../values';
import { builtIn, expected, integerOf, textOf } from './arguments';
import { printf } from './printf';

const bytesOf = (text: string) => new TextEncoder().encode(text);

const incomparable = (a: unknown, b: unknown, hint: string) =>
  new Fault(`cannot compare ${describe(a)} with ${describe(b)}; ${hint}`);

function order(a: unknown, b: unknown): number {
  if (isNumber(a) && isNumber(b)) return Number(a > b) - Number(a < b);
  if (typeof a === 'string' && typeof b === 'string')
    return compareCodePoints(a, b);
  throw incomparable(a, b, 'both must be numbers (see toInt), or both strings');
}

function isEqual(a: unknown, b: unknown): boolean {
  if (isNil(a) || isNil(b)) return isNil(a) && isNil(b);
  if (isNumber(a) && isNumber(b)) return order(a, b) === 0;
  if (typeof a === typeof b && typeof a !== 'object') return a === b;
  throw incomparable(a, b, 'convert one with toString, toInt or toBool');
}

function lengthOf(value: unknown, budget: Budget): number {
  if (typeof value === 'string') return bytesOf(value).length;
  if (Array.isArray(value)) return value.length;
  if (isFields(value)) return keysOf(value, budget).length;
  throw expected('a string, list or map', value);
}

function itemOf(collection: unknown, key: unknown, budget: Budget): unknown {
  if (isFields(collection)) {
    if (typeof key !== 'string') throw expected('a string as the key', key);
    return valueAt(collection, key);
  }
  if (typeof collection === 'string') budget.spendOnText(collection.length);
  else if (!Array.isArray(collection))
    throw expected('a list or map', collection);
  const items =
    typeof collection === 'string' ? bytesOf(collection) : collection;
  const index = integerOf(key);
  if (index >= 0 && index < items.length) return items[index];
  throw new Fault(`${index} is out of range, as the length is ${items.length}`);
}

function slice([value, ...bounds]: unknown[], budget: Budget): unknown {
  if (typeof value !== 'string' && !Array.isArray(value))
    throw expected('a string or list', value);
  const length = lengthOf(value, budget);
  const [start = 0, end = length] = bounds.map(integerOf);
  if (start < 0 || start > end || end > length) {
    throw new Fault(
      `${start} to ${end} is out of range, as the length is ${length}`,
    );
  }
  if (typeof value === 'string')
    return new TextDecoder().decode(bytesOf(value).subarray(start, end));
  budget.spend(end - start);
  return value.slice(start, end);
}

/** A space goes between two values if neither is a string. */
function print(values: unknown[], budget: Budget): string {
  const output = new TextBuilder(budget);
  const isText = (value: unknown) => typeof value === 'string' || isNil(value);
  values.forEach((value, index) => {
    if (index > 0 && !isText(value) && !isText(values[index - 1]))
      output.add(' ');
    output.add(show(value, budget));
  });
  return output.text;
}

export const GO_BUILT_INS = [
  builtIn('eq A B...', ([a, ...others]) => others.some(b => isEqual(a, b))),
  builtIn('ne A B', ([a, b]) => !isEqual(a, b)),
  builtIn('lt A B', ([a, b]) => order(a, b) < 0),
  builtIn('le A B', ([a, b]) => order(a, b) <= 0),
  builtIn('gt A B', ([a, b]) => order(a, b) > 0),
  builtIn('ge A B', ([a, b]) => order(a, b) >= 0),
  builtIn('and VALUE...', values => values.at(-1), false),
  builtIn('or VALUE...', values => values.at(-1), true),
  builtIn('not VALUE', ([value], budget) => !isTruthy(value, budget)),
  builtIn('len VALUE', ([value], budget) => lengthOf(value, budget)),
  builtIn('index VALUE [KEY...]', ([value, ...keys], budget) =>
    keys.reduce((parent, key) => itemOf(parent, key, budget), value),
  ),
  builtIn('slice VALUE [FROM] [TO]', slice),
  builtIn('print [VALUE...]', print),
  builtIn('printf FORMAT [VALUE...]', ([format, ...values], budget) =>
    printf(textOf(format), values, budget),
  ),
];
