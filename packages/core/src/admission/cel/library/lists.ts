import { compare, equals, isOrdered } from '../compare';
import { fail, noOverload } from '../failures';
import type { Meter } from '../Meter';
import { Boxed, int, isBoxed, typeOf, uint, type Value } from '../values';
import { func, method } from './define';

function includes(list: Value[], value: Value, meter: Meter): boolean {
  return list.some(item => equals(item, value, meter));
}

function containsAll(list: Value[], wanted: Value[], meter: Meter): boolean {
  meter.charge(list.length * wanted.length);
  return wanted.every(value => includes(list, value, meter));
}

function add(a: Value, b: Value): Value {
  if (typeof a === 'bigint' && typeof b === 'bigint') return int(a + b);
  if (typeof a === 'number' && typeof b === 'number') return a + b;
  if (isBoxed(a, 'uint') && isBoxed(b, 'uint'))
    return uint(a.payload + b.payload);
  if (isBoxed(a, 'duration') && isBoxed(b, 'duration'))
    return new Boxed('duration', int(a.payload + b.payload));
  return noOverload();
}

function sum(list: Value[], meter: Meter): Value {
  meter.spend(list.length);
  if (list.length === 0) return 0n;
  if (!['int', 'uint', 'double', 'duration'].includes(typeOf(list[0])))
    noOverload();
  return list.reduce(add);
}

function extreme(name: string, order: number) {
  return method(name, ['list'], (list, meter) => {
    if (list.length === 0) fail(`${name} called on empty list`);
    if (!isOrdered(list[0])) noOverload();
    return list.reduce((best, item) =>
      compare(item, best, meter) === order ? item : best,
    );
  });
}

export function sortedBy(list: Value[], keys: Value[], meter: Meter): Value[] {
  if (!keys.every(isOrdered)) fail('list elements must be comparable');
  if (keys.some(key => typeOf(key) !== typeOf(keys[0])))
    fail('list elements must have the same type');
  return [...list.keys()]
    .sort((a, b) => compare(keys[a], keys[b], meter))
    .map(at => list[at]);
}

function flatten(list: Value[], depth: bigint, meter: Meter): Value[] {
  if (depth < 0) fail('level must be non-negative');
  meter.spend(list.length * 4);
  if (depth === 0n) return list;
  return list.flatMap(item =>
    Array.isArray(item) ? flatten(item, depth - 1n, meter) : [item],
  );
}

function slice(list: Value[], start: bigint, end: bigint, meter: Meter) {
  const refuse = (why: string) =>
    fail(`cannot slice(${start}, ${end}), ${why}`);
  if (start < 0 || end < 0) refuse('negative indexes not supported');
  if (start > end)
    refuse('start index must be less than or equal to end index');
  if (end > list.length) refuse(`list is length ${list.length}`);
  meter.charge(Number(end - start));
  return list.slice(Number(start), Number(end));
}

export const LISTS = [
  method('isSorted', ['list'], (list, meter) =>
    list.every((item, at) =>
      at === 0
        ? isOrdered(item) || noOverload()
        : compare(list[at - 1], item, meter) <= 0,
    ),
  ),
  method('sum', ['list'], sum),
  extreme('min', -1),
  extreme('max', 1),
  method('indexOf', ['list', 'dyn'], (list, value, meter) =>
    BigInt(list.findIndex(item => equals(item, value, meter))),
  ),
  method('lastIndexOf', ['list', 'dyn'], (list, value, meter) =>
    BigInt(list.findLastIndex(item => equals(item, value, meter))),
  ),
  method('includes', ['dyn', 'dyn'], (target, value, meter) =>
    includes(Array.isArray(target) ? target : [target], value, meter),
  ),

  func('sets.contains', ['list', 'list'], containsAll),
  func(
    'sets.equivalent',
    ['list', 'list'],
    (a, b, meter) => containsAll(a, b, meter) && containsAll(b, a, meter),
  ),
  func('sets.intersects', ['list', 'list'], (a, b, meter) => {
    meter.charge(a.length * b.length);
    return a.some(item => includes(b, item, meter));
  }),

  method('slice', ['list', 'int', 'int'], slice),
  method('flatten', ['list'], (list, meter) => flatten(list, 1n, meter)),
  method('flatten', ['list', 'int'], flatten),
  method('distinct', ['list'], (list, meter) => {
    const seen: Value[] = [];
    for (const item of list) if (!includes(seen, item, meter)) seen.push(item);
    return seen;
  }),
  method('reverse', ['list'], (list, meter) => {
    meter.charge(list.length);
    return list.toReversed();
  }),
  method('sort', ['list'], (list, meter) => sortedBy(list, list, meter)),
  func('lists.range', ['int'], (count, meter) => {
    const length = Math.max(0, Number(count));
    meter.charge(length);
    return Array.from({ length }, (_, at) => BigInt(at));
  }),
];
