import ipaddr from 'ipaddr.js';
import { fail } from '../failures';
import { Boxed, type Address, type Payloads } from '../values';
import { func, method } from './define';
import { quote } from './strings';

type Range = Payloads['cidr'];

const MAX_LENGTH = 45;

function fromBytes(bytes: number[]): Address {
  const parsed = ipaddr.fromByteArray(bytes);
  return {
    bits: bytes.length === 4 ? 32 : 128,
    value: bytes.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n),
    text: 'parts' in parsed ? parsed.toRFC5952String() : parsed.toString(),
  };
}

/** Kubernetes refuses leading zeros, zones and IPv4 addresses mapped into IPv6. */
function readAddress(text: string): Address | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const { IPv4, IPv6 } = ipaddr;
  if (IPv4.isValidFourPartDecimal(text))
    return fromBytes(IPv4.parse(text).toByteArray());
  // The library would read any dotted ending as a mapped address.
  const hex = text.replace(/[^:]*\.[^:]*$/, ending => {
    if (!IPv4.isValidFourPartDecimal(ending)) return '?';
    const { parts } = IPv4.parse(ending).toIPv4MappedAddress();
    return `${parts[6].toString(16)}:${parts[7].toString(16)}`;
  });
  const groups = hex.split(':').filter(group => group !== '');
  const isStrict =
    groups.every(group => /^[\da-f]{1,4}$/i.test(group)) &&
    !/:::|^:[^:]|[^:]:$/.test(hex) &&
    hex.includes('::') === groups.length < 8;
  if (!isStrict || !IPv6.isValid(hex)) return undefined;
  const parsed = IPv6.parse(hex);
  return parsed.isIPv4MappedAddress()
    ? undefined
    : fromBytes(parsed.toByteArray());
}

function readRange(text: string): Range | undefined {
  const [, base = '', length] = /^([^/]*)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const address = readAddress(base);
  return address && Number(length) <= address.bits
    ? { address, length: Number(length) }
    : undefined;
}

function parseAddress(text: string): Address {
  return (
    readAddress(text) ??
    fail(`IP Address ${quote(text)} parse error during conversion from string`)
  );
}

function parseRange(text: string): Range {
  return (
    readRange(text) ??
    fail(
      `network address parse error during conversion from string: ${quote(text)}`,
    )
  );
}

const rangeText = ({ address, length }: Range) => `${address.text}/${length}`;
const boxAddress = (address: Address) => new Boxed('ip', address, address.text);
const boxRange = (range: Range) => new Boxed('cidr', range, rangeText(range));

function contains({ address: base, length }: Range, address: Address) {
  const hostBits = BigInt(base.bits - length);
  return (
    base.bits === address.bits &&
    base.value >> hostBits === address.value >> hostBits
  );
}

function containsRange(outer: Range, inner: Range): boolean {
  return outer.length <= inner.length && contains(outer, inner.address);
}

function masked({ address: { bits, value }, length }: Range): Range {
  const hostBits = BigInt(bits - length);
  const network = (value >> hostBits) << hostBits;
  const bytes = Array.from({ length: bits / 8 }, (_, at) =>
    Number((network >> BigInt(bits - 8 - at * 8)) & 0xffn),
  );
  return { address: fromBytes(bytes), length };
}

function within(...texts: string[]) {
  let ranges: Range[] | undefined;
  return (address: Address) =>
    (ranges ??= texts.map(parseRange)).some(range => contains(range, address));
}

const isUnspecified = (address: Address) => address.value === 0n;
const isLoopback = within('127.0.0.0/8', '::1/128');
const isLinkLocal = within('169.254.0.0/16', 'fe80::/10');
const isForMany = within('224.0.0.0/4', '255.255.255.255/32', 'ff00::/8');
const isLocalMulticastV4 = within('224.0.0.0/24');
const isLocalMulticast = (address: Address) =>
  isLocalMulticastV4(address) ||
  ((address.value >> 112n) & 0xff0fn) === 0xff02n;
const isGlobalUnicast = (address: Address) =>
  ![isUnspecified, isLoopback, isLinkLocal, isForMany].some(is => is(address));

export const NETWORK = [
  func('ip', ['string'], text => boxAddress(parseAddress(text))),
  func('isIP', ['string'], text => readAddress(text) !== undefined),
  func('ip.isCanonical', ['string'], text => parseAddress(text).text === text),
  func('string', ['ip'], address => address.text),
  method('family', ['ip'], address => (address.bits === 32 ? 4n : 6n)),
  method('isUnspecified', ['ip'], isUnspecified),
  method('isLoopback', ['ip'], isLoopback),
  method('isLinkLocalUnicast', ['ip'], isLinkLocal),
  method('isLinkLocalMulticast', ['ip'], isLocalMulticast),
  method('isGlobalUnicast', ['ip'], isGlobalUnicast),

  func('cidr', ['string'], text => boxRange(parseRange(text))),
  func('isCIDR', ['string'], text => readRange(text) !== undefined),
  func('string', ['cidr'], rangeText),
  method('containsIP', ['cidr', 'ip'], contains),
  method('containsIP', ['cidr', 'string'], (range, text) =>
    contains(range, parseAddress(text)),
  ),
  method('containsCIDR', ['cidr', 'cidr'], containsRange),
  method('containsCIDR', ['cidr', 'string'], (range, text) =>
    containsRange(range, parseRange(text)),
  ),
  method('ip', ['cidr'], range => boxAddress(range.address)),
  method('masked', ['cidr'], range => boxRange(masked(range))),
  method('prefixLength', ['cidr'], range => BigInt(range.length)),
];
