/** A resource quantity: `digits` × 10^`scale`. */
export interface Quantity {
  digits: bigint;
  scale: number;
  notation: 'binary' | 'decimal' | 'exponent';
  /** Kubernetes holds it as a big decimal, which `isInteger()` never accepts. */
  isBig: boolean;
  /** Set if Kubernetes would take the text for canonical, and keep it. */
  text?: string;
}

const DECIMAL = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const NANO = -9;
const MAX_BINARY = 2n ** 63n - 1n;
// Far past any real quantity, and small enough to keep the arithmetic quick.
const MAX_LENGTH = 1000;
const SYNTAX = /^([+-]?)(\d*)(?:\.(\d*))?([eEinumkKMGTP]*[-+]?\d*)$/;
const BAD_SYNTAX =
  "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";

const power = (exponent: number) => 10n ** BigInt(exponent);
const abs = (value: bigint) => (value < 0n ? -value : value);

/** The digits at another scale, rounded away from zero. */
export function digitsAt(
  { digits, scale }: Pick<Quantity, 'digits' | 'scale'>,
  target: number,
): bigint {
  if (scale >= target) return digits * power(scale - target);
  const unit = power(target - scale);
  const size = (abs(digits) + unit - 1n) / unit;
  return digits < 0n ? -size : size;
}

export const nanosOf = (quantity: Quantity) => digitsAt(quantity, NANO);

function readSuffix(suffix: string) {
  if (DECIMAL.includes(suffix)) {
    const scale = NANO + 3 * DECIMAL.indexOf(suffix);
    return { notation: 'decimal', scale, bits: 0 } as const;
  }
  if (BINARY.includes(suffix)) {
    const bits = 10 * BINARY.indexOf(suffix);
    return { notation: 'binary', scale: 0, bits } as const;
  }
  if (!/^[eE][-+]?\d{1,3}$/.test(suffix)) return undefined;
  const scale = Number(suffix.slice(1));
  return { notation: 'exponent', scale, bits: 0 } as const;
}

/** Returns the API server's error message if the text is not a quantity. */
export function parseQuantity(text: string): Quantity | string {
  const match = text !== '' && text.length <= MAX_LENGTH && SYNTAX.exec(text);
  if (!match) return BAD_SYNTAX;
  const [, sign, padded, fraction = '', suffixText] = match;
  const suffix = readSuffix(suffixText);
  if (!suffix) return "unable to parse quantity's suffix";

  const { notation, bits } = suffix;
  const written = (padded.replace(/^0+/, '') || '0') + fraction;
  const size = BigInt(written) << BigInt(bits);
  const digits = sign === '-' ? -size : size;
  const scale = suffix.scale - fraction.length;
  const isBinary = notation === 'binary';
  const isSmall = isBinary
    ? fraction === '' && written.length + bits * 0.3 <= 14
    : written.length <= 18 && scale >= NANO;
  if (isSmall) {
    const looksCanonical = isBinary
      ? BigInt(written) % 8n !== 0n
      : scale % 3 === 0 && !written.endsWith('000') && written[0] !== '0';
    const kept = looksCanonical ? text : undefined;
    return { digits, scale, notation, isBig: false, text: kept };
  }
  if (padded + fraction === '')
    return 'unable to parse numeric part of quantity';
  const nanos = digitsAt({ digits, scale }, NANO);
  if (isBinary && abs(nanos) > MAX_BINARY * power(-NANO)) {
    const capped = nanos < 0n ? -MAX_BINARY : MAX_BINARY;
    return { digits: capped, scale: 0, notation, isBig: true };
  }
  return { digits: nanos, scale: NANO, notation, isBig: true };
}

/** Rounds up to thousandths, as the server does in a list of resources. */
export function roundUpToMilli(quantity: Quantity): Quantity {
  if (quantity.scale >= -3) return quantity;
  const digits = digitsAt(quantity, -3);
  return { ...quantity, digits, scale: -3, text: undefined };
}

/** The canonical text: `0.5` is `500m`, and `1024Mi` is `1Gi`. */
export function formatQuantity(quantity: Quantity): string {
  if (quantity.text) return quantity.text;
  let digits = nanosOf(quantity);
  if (digits === 0n) return '0';
  const one = power(-NANO);
  const isBinary =
    quantity.notation === 'binary' &&
    digits % one === 0n &&
    abs(digits) >= 1024n * one;
  if (isBinary) digits /= one;
  const base = isBinary ? 1024n : 1000n;
  let step = 0;
  for (; digits % base === 0n; step++) digits /= base;
  if (quantity.notation !== 'exponent')
    return `${digits}${(isBinary ? BINARY : DECIMAL)[step] ?? ''}`;
  const exponent = NANO + 3 * step;
  return exponent === 0 ? `${digits}` : `${digits}e${exponent}`;
}
