import { fitsInt, withGoExponent } from '../go';

// What unquoted text means to sigs.k8s.io/yaml, the parser of Argo CD and
// kubectl. It is neither YAML 1.1 nor 1.2, so no library's schema fits.

export type Scalar = string | bigint | number | boolean | null;

const spellings = (words: string, value: Scalar): [string, Scalar][] =>
  words.split(' ').map(word => [word, value]);

const WORDS = new Map<string, Scalar>([
  ...spellings('y Y yes Yes YES true True TRUE on On ON', true),
  ...spellings('n N no No NO false False FALSE off Off OFF', false),
  ...spellings('~ null Null NULL', null),
  ...spellings('.inf .Inf .INF +.inf +.Inf +.INF', Infinity),
  ...spellings('-.inf -.Inf -.INF', -Infinity),
  ...spellings('.nan .NaN .NAN', NaN),
  ['', null],
]);

const INTEGER = /^([-+]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+|0|[1-9]\d*)$/i;
const SIGN_AFTER_BASE = /^0b([-+])([01]+)$/;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const BARE_FRACTION = /^\.\d+(_\d+)*(e[-+]?\d+(_\d+)*)?$/i;

function integerOf(digits: string): bigint | undefined {
  const [, sign, body] =
    INTEGER.exec(digits.replace(SIGN_AFTER_BASE, '$10b$2')) ?? [];
  const short = body?.replace(/^(0[xob]?)0+(?=.)/i, '$1');
  if (short === undefined || short.length > 66) return undefined;
  const size = BigInt(short.replace(/^0(?=\d)/, '0o'));
  const value = sign === '-' ? -size : size;
  const fitsUnsigned = sign === '' && value < 2n ** 64n;
  return fitsInt(value) || fitsUnsigned ? value : undefined;
}

/** YAML's own reading: a `bigint` for an integer and a `number` for a float. */
export function resolvePlain(text: string): Scalar {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (!/^[-+.\d]/.test(text)) return text;
  if (text.startsWith('.') && !BARE_FRACTION.test(text)) return text;
  const digits = text.replaceAll('_', '');
  const integer = integerOf(digits);
  if (integer !== undefined) return integer;
  const float = FLOAT.test(digits) ? Number(digits) : NaN;
  return Number.isFinite(float) ? float : text;
}

/** The value after a round trip through JSON, where `1.0` and `1e3` become whole. */
export function asValue(scalar: Scalar): Scalar {
  if (typeof scalar === 'bigint')
    return fitsInt(scalar) ? scalar : Number(scalar);
  if (typeof scalar !== 'number') return scalar;
  if (!Number.isFinite(scalar))
    throw new Error('JSON has no .inf or .nan; put it in quotes');
  if (!Number.isInteger(scalar) || Math.abs(scalar) >= 1e21) return scalar;
  const whole = BigInt(String(scalar));
  return fitsInt(whole) ? whole : scalar;
}

/** Go's shortest `%g` of a 32-bit float. */
function floatKey(value: number): string {
  const single = Math.fround(value);
  if (Number.isNaN(single)) return '.nan';
  if (!Number.isFinite(single)) return single > 0 ? '.inf' : '-.inf';
  if (Object.is(single, -0)) return '-0';
  let digits = 0;
  while (Math.fround(Number(single.toExponential(digits))) !== single) digits++;
  const text = single.toExponential(digits);
  const exponent = Number(text.split('e')[1]);
  return exponent < -4 || exponent >= 6
    ? withGoExponent(text)
    : String(Number(text));
}

export function asKey(scalar: Scalar): string {
  if (typeof scalar === 'string') return scalar;
  if (scalar === null || (typeof scalar === 'bigint' && !fitsInt(scalar)))
    throw new Error(`${scalar} cannot be a key; put it in quotes`);
  return typeof scalar === 'number' ? floatKey(scalar) : String(scalar);
}

const TAG_TYPES: Record<string, string> = {
  int: 'bigint',
  float: 'number',
  bool: 'boolean',
  null: 'object',
};

/** Reads a scalar that has a tag, such as `!!str`. Unknown tags leave text. */
export function resolveTagged(tag: string, text: string): Scalar {
  const name = tag.replace('tag:yaml.org,2002:', '');
  if (name === 'binary') return Buffer.from(text, 'base64').toString();
  if (!Object.hasOwn(TAG_TYPES, name)) return text;
  const value = resolvePlain(text);
  if (name === 'float' && typeof value === 'bigint') return Number(value);
  if (typeof value !== TAG_TYPES[name])
    throw new Error(`the value is not a !!${name}`);
  return value;
}
