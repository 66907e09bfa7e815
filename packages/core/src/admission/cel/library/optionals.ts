import { fail, noOverload } from '../failures';
import type { Meter } from '../Meter';
import { Boxed, CelMap, isBoxed, optional, type Value } from '../values';
import { func, method } from './define';

function isZero(value: Value): boolean {
  if (value instanceof CelMap) return value.size === 0;
  if (value instanceof Boxed)
    return ['uint', 'duration'].includes(value.type) && value.payload === 0n;
  if (typeof value === 'object' && value !== null) return value.length === 0;
  return !value && !Number.isNaN(value);
}

function unwrap(list: Value[], meter: Meter): Value[] {
  meter.spend(list.length);
  return list
    .map(item => (isBoxed(item, 'optional') ? item.payload : noOverload()))
    .filter(value => value !== undefined);
}

// `or`, `orValue`, `optMap` and `optFlatMap` are lazy, so the compiler implements them.
export const OPTIONALS = [
  func('optional.of', ['dyn'], optional),
  func('optional.none', [], () => optional(undefined)),
  func('optional.ofNonZeroValue', ['dyn'], value =>
    optional(isZero(value) ? undefined : value),
  ),
  func('optional.unwrap', ['list'], unwrap),
  method('unwrapOpt', ['list'], unwrap),
  method('hasValue', ['optional'], value => value !== undefined),
  method('value', ['optional'], value =>
    value === undefined ? fail('optional.none() dereference') : value,
  ),
  method('first', ['list'], list => optional(list.at(0))),
  method('last', ['list'], list => optional(list.at(-1))),
];
