import {
  attempt,
  CelError,
  fail,
  isFailure,
  noOverload,
  Unknown,
  type Failure,
} from './failures';
import { sortedBy } from './library/lists';
import type { Meter } from './Meter';
import {
  CelMap,
  isBoxed,
  optional,
  typeOf,
  type Key,
  type Value,
} from './values';

/** A macro's argument, as a function of its one or two variables. */
export type Body = (first: Value, second: Value) => Value;

interface Macro {
  name: string;
  variables: 1 | 2;
  bodies: 1 | 2;
  run(target: Value, bodies: Body[], meter: Meter): Value;
}

type Row = [first: Value, second: Value];
type Loop = (rows: Iterable<Row>, bodies: Body[], meter: Meter) => Value;

export function bool(value: Value): boolean {
  return typeof value === 'boolean' ? value : noOverload();
}

/** `||` when `decisive` is true, else `&&`. A decisive operand absorbs the others' failures. */
export function decide<T>(
  decisive: boolean,
  operands: Iterable<T>,
  evaluate: (operand: T) => Value,
): boolean {
  let failure: Failure | undefined;
  for (const operand of operands) {
    const result = attempt(() => evaluate(operand));
    if (result === decisive) return decisive;
    if (result === !decisive) continue;
    // An unknown operand might have decided the result, so it outranks an error.
    if (result instanceof Unknown && failure instanceof CelError)
      failure = result;
    failure ??= isFailure(result) ? result : new CelError('no such overload');
  }
  if (failure) throw failure;
  return !decisive;
}

function* rowsOf(target: Value, variables: 1 | 2, meter: Meter): Iterable<Row> {
  if (Array.isArray(target)) {
    for (const [index, item] of target.entries())
      yield variables === 1 ? [item, null] : [BigInt(index), item];
  } else if (target instanceof CelMap) {
    meter.spend(target.size / 8);
    for (const key of target.keys())
      yield [key, variables === 1 ? null : target.get(key)!];
  } else {
    fail(`got '${typeOf(target)}', expected iterable type`);
  }
}

const quantifier =
  (decisive: boolean): Loop =>
  (rows, [test], meter) =>
    decide(decisive, rows, row => {
      meter.charge(decisive ? 4 : 3);
      return test(...row);
    });

const existsOne: Loop = (rows, [test], meter) => {
  let count = 0;
  for (const row of rows) {
    meter.charge(1);
    if (bool(test(...row))) count++;
  }
  return count === 1;
};

/** With two bodies, the first filters. */
function* transformed(rows: Iterable<Row>, bodies: Body[], meter: Meter) {
  for (const row of rows) {
    meter.charge(1);
    if (bodies.length === 2 && !bool(bodies[0](...row))) continue;
    yield { key: row[0], value: bodies[bodies.length - 1](...row) };
  }
}

const toList: Loop = (rows, bodies, meter) =>
  Array.from(transformed(rows, bodies, meter), ({ value }) => {
    meter.charge(11);
    return value;
  });

const toMap: Loop = (rows, bodies, meter) => {
  const entries = new Map<Key, Value>();
  // A row's first value is a list's index or a map's key.
  for (const { key, value } of transformed(rows, bodies, meter))
    entries.set(key as Key, value);
  return new CelMap(entries);
};

const mergeMaps: Loop = (rows, bodies, meter) => {
  const entries = new Map<Key, Value>();
  for (const { value } of transformed(rows, bodies, meter)) {
    if (!(value instanceof CelMap)) return noOverload();
    meter.spend(value.size);
    for (const key of value.keys()) {
      if (entries.has(key)) fail(`insert failed: key ${key} already exists`);
      entries.set(key, value.get(key)!);
    }
  }
  return new CelMap(entries);
};

function loop(name: string, variables: 1 | 2, bodies: 1 | 2, run: Loop): Macro {
  return {
    name,
    variables,
    bodies,
    run: (target, given, meter) =>
      run(rowsOf(target, variables, meter), given, meter),
  };
}

function overOptional(name: string, wrap: (result: Value) => Value): Macro {
  return {
    name,
    variables: 1,
    bodies: 1,
    run(target, [transform]) {
      if (!isBoxed(target, 'optional')) return noOverload();
      return target.payload === undefined
        ? target
        : wrap(transform(target.payload, null));
    },
  };
}

export const MACROS: Macro[] = [
  ...([1, 2] as const).flatMap(count => [
    loop('all', count, 1, quantifier(false)),
    loop('exists', count, 1, quantifier(true)),
    loop('exists_one', count, 1, existsOne),
    loop('map', 1, count, toList),
    loop('transformList', 2, count, toList),
    loop('transformMap', 2, count, toMap),
    loop('transformMapEntry', 2, count, mergeMaps),
  ]),
  loop('existsOne', 2, 1, existsOne),
  loop('filter', 1, 1, (rows, [test], meter) =>
    toList(rows, [test, item => item], meter),
  ),
  overOptional('optMap', optional),
  overOptional('optFlatMap', result => result),
  {
    name: 'sortBy',
    variables: 1,
    bodies: 1,
    run(target, [keyFor], meter) {
      if (!Array.isArray(target)) return noOverload();
      const keys = target.map(item => keyFor(item, null));
      return sortedBy(target, keys, meter);
    },
  },
];
