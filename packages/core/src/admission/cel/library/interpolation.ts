import { compareCodePoints } from '../../../go';
import { fail } from '../failures';
import type { Meter } from '../Meter';
import { CelMap, isBoxed, isBytes, typeOf, type Value } from '../values';
import { decodeUtf8, doubleToString, encodeUtf8 } from './conversions';
import { method } from './define';
import { quote } from './strings';
import { durationToString, timestampToString } from './time';

const RADIX: Record<string, number> = { b: 2, o: 8, d: 10, x: 16, X: 16 };
const MAX_PRECISION = 100;

function refuse(clause: string, value: Value): never {
  return fail(
    `error during formatting: the %${clause} clause cannot take a ${typeOf(value)}`,
  );
}

/** Unlike `toFixed`, this rounds a tie to the even digit, as Go does. */
function fixed(value: number, digits: number, useGrouping: boolean): string {
  const exact = Math.abs(value) < 1e21 ? value.toFixed(100) : BigInt(value);
  return new Intl.NumberFormat('en-US', {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    roundingMode: 'halfEven',
    useGrouping,
  }).format(exact as Intl.StringNumericLiteral);
}

/** The server writes `1.000000×10⁰³`, and treats the precision as a width. */
function scientific(value: number, width: number): string {
  const [mantissa, exponent] = value.toExponential(6).split('e');
  const power = Array.from(
    exponent.slice(1).padStart(2, '0'),
    digit => '⁰¹²³⁴⁵⁶⁷⁸⁹'[Number(digit)],
  ).join('');
  const minus = exponent[0] === '-' ? '⁻' : '';
  return `${mantissa}×10${minus}${power}`.padStart(width);
}

/** A value inside a list or a map is written as a literal. */
function nested(value: Value, meter: Meter): string {
  if (typeof value === 'number') {
    meter.spend(500);
    return Number.isFinite(value)
      ? fixed(value, 6, false)
      : quote(doubleToString(value));
  }
  const text = plain(value, meter);
  if (typeof value === 'string') return quote(text);
  if (isBytes(value)) return `b${quote(text)}`;
  if (isBoxed(value, 'duration') || isBoxed(value, 'timestamp'))
    return `${value.type}(${quote(text)})`;
  return text;
}

function plain(value: Value, meter: Meter): string {
  meter.spend(
    typeof value === 'string' || isBytes(value) ? 8 + value.length : 8,
  );
  if (typeof value === 'number') return doubleToString(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value))
    return `[${value.map(item => nested(item, meter)).join(', ')}]`;
  if (value instanceof CelMap) {
    const entries = value
      .keys()
      .map(key => [nested(key, meter), nested(value.get(key)!, meter)])
      .sort(([a], [b]) => compareCodePoints(a, b));
    return `{${entries.map(entry => entry.join(':')).join(', ')}}`;
  }
  if (isBytes(value)) return decodeUtf8(value);
  if (isBoxed(value, 'duration')) return durationToString(value.payload);
  if (isBoxed(value, 'timestamp')) return timestampToString(value.payload);
  if (value.type === 'uint' || value.type === 'type')
    return String(value.payload);
  return refuse('s', value);
}

function digitsOf(clause: string, value: Value): string {
  const whole = isBoxed(value, 'uint') ? value.payload : value;
  if (typeof whole === 'bigint') return whole.toString(RADIX[clause]);
  if (clause === 'b' && typeof value === 'boolean') return value ? '1' : '0';
  const bytes = typeof value === 'string' ? encodeUtf8(value) : value;
  if (RADIX[clause] !== 16 || !isBytes(bytes)) return refuse(clause, value);
  return Buffer.from(bytes).toString('hex');
}

function decimal(clause: string, value: Value, precision: number): string {
  const isSpecial =
    typeof value === 'string' && /^(NaN|-?Infinity)$/.test(value);
  const double = isSpecial ? Number(value) : value;
  if (typeof double !== 'number') return refuse(clause, value);
  if (Number.isNaN(double)) return 'NaN';
  if (!Number.isFinite(double)) return double > 0 ? '∞' : '-∞';
  return clause === 'f'
    ? fixed(double, Math.min(precision, MAX_PRECISION), true)
    : scientific(double, Math.min(precision, MAX_PRECISION));
}

function format(template: string, args: Value[], meter: Meter): string {
  meter.chargeText(template.length);
  let next = 0;
  return template.replace(
    /%(?:\.(\d+))?(.?)/gs,
    (whole, precision: string | undefined, clause: string) => {
      if (whole === '%%') return '%';
      if (next >= args.length) fail(`index ${next} out of range`);
      const value = args[next++];
      if (clause === 's') return plain(value, meter);
      meter.spend(typeof value === 'string' ? 500 + value.length * 4 : 500);
      if (clause === 'f' || clause === 'e')
        return decimal(clause, value, Number(precision ?? 6));
      if (!Object.hasOwn(RADIX, clause)) {
        fail(
          `could not parse formatting clause: unrecognized formatting clause "${clause}"`,
        );
      }
      const digits = digitsOf(clause, value);
      return clause === 'X' ? digits.toUpperCase() : digits;
    },
  );
}

export const INTERPOLATION = [method('format', ['string', 'list'], format)];
