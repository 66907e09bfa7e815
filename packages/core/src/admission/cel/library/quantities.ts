import { fitsInt } from '../../../go';
import {
  digitsAt,
  nanosOf,
  parseQuantity,
  type Quantity,
} from '../../objects/quantity';
import { sign } from '../compare';
import { fail } from '../failures';
import { Boxed, type Payloads } from '../values';
import { func, method } from './define';

function box(quantity: Payloads['quantity']) {
  return new Boxed('quantity', quantity, nanosOf(quantity));
}

function whole(digits: bigint): Quantity {
  return { digits, scale: 0, notation: 'exponent', isBig: false };
}

/** The scale of the sum follows Kubernetes, since `isInteger()` depends on it. */
function add(a: Quantity, b: Quantity, direction: bigint) {
  const wasBig = a.isBig || b.isBig;
  let scale = Math.min(a.scale, b.scale);
  if (!wasBig && b.digits === 0n) scale = a.scale;
  else if (!wasBig && a.digits === 0n) scale = b.scale;
  const terms = [digitsAt(a, scale), direction * digitsAt(b, scale)];
  const digits = terms[0] + terms[1];
  const isBig = wasBig || ![...terms, digits].every(fitsInt);
  return box({ digits, scale, notation: a.notation, isBig, isSum: true });
}

function asInteger(quantity: Quantity): bigint | undefined {
  if (quantity.isBig || quantity.scale < 0) return undefined;
  const value = digitsAt(quantity, 0);
  return fitsInt(value) ? value : undefined;
}

const order = (a: Quantity, b: Quantity) => sign(nanosOf(a), nanosOf(b));

export const QUANTITIES = [
  func('quantity', ['string'], text => {
    const parsed = parseQuantity(text);
    return typeof parsed === 'string' ? fail(parsed) : box(parsed);
  }),
  func(
    'isQuantity',
    ['string'],
    text => typeof parseQuantity(text) !== 'string',
  ),
  ...[func, method].map(define =>
    define('sign', ['quantity'], ({ digits }) => BigInt(sign(digits, 0n))),
  ),
  method('compareTo', ['quantity', 'quantity'], (a, b) => BigInt(order(a, b))),
  method('isLessThan', ['quantity', 'quantity'], (a, b) => order(a, b) < 0),
  method('isGreaterThan', ['quantity', 'quantity'], (a, b) => order(a, b) > 0),
  method('add', ['quantity', 'quantity'], (a, b) => add(a, b, 1n)),
  method('add', ['quantity', 'int'], (a, b) => add(a, whole(b), 1n)),
  method('sub', ['quantity', 'quantity'], (a, b) => add(a, b, -1n)),
  method('sub', ['quantity', 'int'], (a, b) => add(a, whole(b), -1n)),
  method('isInteger', ['quantity'], value => asInteger(value) !== undefined),
  method(
    'asInteger',
    ['quantity'],
    value => asInteger(value) ?? fail('cannot convert value to integer'),
  ),
  method(
    'asApproximateFloat',
    ['quantity'],
    ({ digits, scale }) =>
      Number(digits) *
      (scale < 0 ? 1 / Number(`1e${-scale}`) : Number(`1e${scale}`)),
  ),
];
