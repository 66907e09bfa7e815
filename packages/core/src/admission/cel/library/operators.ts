import { compare, equals, isSum } from '../compare';
import { fail, noOverload } from '../failures';
import type { Meter } from '../Meter';
import { Boxed, int, isBoxed, keyOf, uint, type Value } from '../values';
import { func, method } from './define';

const WHOLE: Record<string, (a: bigint, b: bigint) => bigint> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => (b === 0n ? fail('division by zero') : a / b),
  '%': (a, b) => {
    if (b === 0n) fail('modulus by zero');
    // The remainder overflows when the quotient does.
    if (b < 0n) int(a / b);
    return a % b;
  },
};

const ORDERINGS: Record<string, (order: number) => boolean> = {
  '<': order => order < 0,
  '<=': order => order <= 0,
  '>': order => order > 0,
  '>=': order => order >= 0,
};

const STRICTLY_TYPED = ['quantity', 'url', 'ip', 'cidr', 'format', 'semver'];

/** Kubernetes' own types refuse to be compared with another type. */
function strictlyEquals(a: Value, b: Value, meter: Meter): boolean {
  const isStrict = a instanceof Boxed && STRICTLY_TYPED.includes(a.type);
  if (isStrict && b !== null && (!isBoxed(b, a.type) || isSum(b))) noOverload();
  return equals(a, b, meter);
}

export const OPERATORS = [
  func('!_', ['bool'], value => !value),
  func('-_', ['int'], value => int(-value)),
  func('-_', ['double'], value => -value),
  func('==', ['dyn', 'dyn'], strictlyEquals),
  func('!=', ['dyn', 'dyn'], (a, b, meter) => !equals(a, b, meter)),
  ...Object.entries(ORDERINGS).map(([name, holds]) =>
    func(name, ['dyn', 'dyn'], (a, b, meter) => holds(compare(a, b, meter))),
  ),
  ...Object.entries(WHOLE).flatMap(([name, apply]) => [
    func(name, ['int', 'int'], (a, b) => int(apply(a, b))),
    func(name, ['uint', 'uint'], (a, b) => uint(apply(a, b))),
  ]),
  func('+', ['double', 'double'], (a, b) => a + b),
  func('-', ['double', 'double'], (a, b) => a - b),
  func('*', ['double', 'double'], (a, b) => a * b),
  func('/', ['double', 'double'], (a, b) => a / b),
  func('+', ['string', 'string'], (a, b) => a + b),
  func('+', ['bytes', 'bytes'], (a, b, meter) => {
    meter.spend(a.length + b.length);
    return new Uint8Array(Buffer.concat([a, b]));
  }),
  func('+', ['list', 'list'], (a, b, meter) => {
    meter.spend(a.length + b.length);
    return a.concat(b);
  }),
  func('in', ['dyn', 'list'], (value, list, meter) =>
    list.some(item => equals(value, item, meter)),
  ),
  func('in', ['dyn', 'map'], (value, map) => {
    const key = keyOf(value);
    return key !== undefined && map.has(key);
  }),
  ...[func, method].flatMap(define => [
    define('size', ['string'], text => BigInt([...text].length)),
    define('size', ['bytes'], bytes => BigInt(bytes.length)),
    define('size', ['list'], list => BigInt(list.length)),
    define('size', ['map'], map => BigInt(map.size)),
  ]),
];
