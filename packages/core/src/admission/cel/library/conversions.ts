import { fitsInt, withGoExponent } from '../../../go';
import { words } from '../../objects/data';
import { fail } from '../failures';
import { Boxed, int, typeOf, uint, type TypeName } from '../values';
import { func } from './define';

const FULL_NAMES: Partial<Record<TypeName, string>> = {
  null: 'null_type',
  optional: 'optional_type',
  duration: 'google.protobuf.Duration',
  timestamp: 'google.protobuf.Timestamp',
  quantity: 'kubernetes.Quantity',
  url: 'kubernetes.URL',
  ip: 'net.IP',
  cidr: 'net.CIDR',
  format: 'kubernetes.NamedFormat',
  semver: 'kubernetes.Semver',
};

/** The names that stand for types, as in `type(x) == string`. */
export const TYPE_NAMES: ReadonlySet<string> = new Set([
  ...words('bool bytes double int list map string type uint'),
  ...Object.values(FULL_NAMES),
]);

const TRUE = ['1', 't', 'T', 'true', 'TRUE', 'True'];
const FALSE = ['0', 'f', 'F', 'false', 'FALSE', 'False'];

function refuse(type: string): never {
  return fail(`type conversion error from 'string' to '${type}'`);
}

/** Go's `%g`. */
export function doubleToString(value: number): string {
  if (Number.isNaN(value)) return 'NaN';
  if (!Number.isFinite(value)) return value > 0 ? '+Inf' : '-Inf';
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  const size = Math.abs(value);
  return size < 1e-4 || size >= 1e6
    ? withGoExponent(value.toExponential())
    : String(value);
}

function parseDouble(text: string): number {
  if (/^nan$/i.test(text)) return NaN;
  if (/^[+-]?inf(inity)?$/i.test(text))
    return text[0] === '-' ? -Infinity : Infinity;
  const isDecimal = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text);
  return isDecimal && Number.isFinite(Number(text))
    ? Number(text)
    : refuse('double');
}

export function decodeUtf8(bytes: Uint8Array): string {
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  try {
    return decoder.decode(bytes);
  } catch {
    return fail('invalid UTF-8 in bytes, cannot convert to string');
  }
}

export function encodeUtf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

/** A conversion of one of these types to itself gives the value back. */
const UNCHANGED = ['dyn', 'int', 'double', 'bool', 'bytes', 'string'] as const;

export const CONVERSIONS = [
  ...UNCHANGED.map(type => func(type, [type], value => value)),
  func('type', ['dyn'], value => {
    const name = typeOf(value);
    return new Boxed('type', FULL_NAMES[name] ?? name);
  }),

  func('int', ['uint'], int),
  func('int', ['double'], value =>
    Math.abs(value) < 2 ** 63
      ? BigInt(Math.trunc(value))
      : fail('integer overflow'),
  ),
  func('int', ['string'], text =>
    /^[+-]?0*\d{1,19}$/.test(text) && fitsInt(BigInt(text))
      ? BigInt(text)
      : refuse('int'),
  ),

  func('uint', ['uint'], uint),
  func('uint', ['int'], uint),
  func('uint', ['double'], value =>
    value >= 0 && value < 2 ** 64
      ? uint(BigInt(Math.trunc(value)))
      : fail('unsigned integer overflow'),
  ),
  func('uint', ['string'], text =>
    /^0*\d{1,20}$/.test(text) && BigInt(text) < 2n ** 64n
      ? uint(BigInt(text))
      : refuse('uint'),
  ),

  func('double', ['int'], value => Number(value)),
  func('double', ['uint'], value => Number(value)),
  func('double', ['string'], parseDouble),

  func(
    'bool',
    ['string'],
    text => TRUE.includes(text) || (!FALSE.includes(text) && refuse('bool')),
  ),

  func('bytes', ['string'], encodeUtf8),

  func('string', ['bool'], value => String(value)),
  func('string', ['int'], value => String(value)),
  func('string', ['uint'], value => String(value)),
  func('string', ['double'], doubleToString),
  func('string', ['bytes'], decodeUtf8),
];
