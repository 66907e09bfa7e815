import { compareCodePoints } from '../../go';
import { words } from '../objects/data';
import { fail, noOverload } from './failures';
import type { Meter } from './Meter';
import { Boxed, CelMap, isBoxed, isBytes, typeOf, type Value } from './values';

const ORDERED = words('int uint double bool string bytes duration timestamp');

function numberIn(value: Value): bigint | number | undefined {
  if (typeof value === 'bigint' || typeof value === 'number') return value;
  return isBoxed(value, 'uint') ? value.payload : undefined;
}

export function sign<T>(a: T, b: T): number {
  return Number(a > b) - Number(a < b);
}

function compareNumbers(a: bigint | number, b: bigint | number): number {
  return typeof a === typeof b ? sign(a, b) : sign(Number(a), Number(b));
}

export function isSum(value: Value): boolean {
  return isBoxed(value, 'quantity') && value.payload.isSum === true;
}

export function equals(a: Value, b: Value, meter: Meter): boolean {
  if (typeof a !== 'object' && typeof a === typeof b) {
    meter.spend(typeof a === 'string' ? 1 + a.length / 256 : 1);
    return a === b;
  }
  meter.spend(isBytes(a) ? 16 + a.length / 64 : 16);
  const [x, y] = [numberIn(a), numberIn(b)];
  if (x !== undefined && y !== undefined)
    return !Number.isNaN(x) && !Number.isNaN(y) && compareNumbers(x, y) === 0;
  if (Array.isArray(a) && Array.isArray(b)) {
    return (
      a.length === b.length && a.every((item, at) => equals(item, b[at], meter))
    );
  }
  if (a instanceof CelMap && b instanceof CelMap) {
    if (a.size !== b.size) return false;
    meter.spend(a.size);
    return a
      .keys()
      .every(key => b.has(key) && equals(a.get(key)!, b.get(key)!, meter));
  }
  if (isBoxed(a, 'optional') && isBoxed(b, 'optional')) {
    return a.payload === undefined || b.payload === undefined
      ? a.payload === b.payload
      : equals(a.payload, b.payload, meter);
  }
  if (isSum(b)) return false;
  if (a instanceof Boxed && b instanceof Boxed)
    return a.type === b.type && a.identity === b.identity;
  if (isBytes(a) && isBytes(b)) return Buffer.compare(a, b) === 0;
  return a === b;
}

export const isOrdered = (value: Value) => ORDERED.has(typeOf(value));

/** Gives -1, 0 or 1, and fails for values that have no order. */
export function compare(a: Value, b: Value, meter: Meter): number {
  meter.spend(typeof a === 'string' || isBytes(a) ? 1 + a.length / 64 : 1);
  const [x, y] = [numberIn(a), numberIn(b)];
  if (x !== undefined && y !== undefined) {
    if (Number.isNaN(x) || Number.isNaN(y))
      fail('NaN values cannot be ordered');
    return compareNumbers(x, y);
  }
  if (typeOf(a) !== typeOf(b) || !isOrdered(a)) noOverload();
  if (typeof a === 'string' && typeof b === 'string')
    return compareCodePoints(a, b);
  if (isBytes(a) && isBytes(b)) return Buffer.compare(a, b);
  if (a instanceof Boxed && b instanceof Boxed)
    return sign(a.payload, b.payload);
  return sign(a, b);
}
