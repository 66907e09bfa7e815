import { GO_ESCAPES } from '../../../go';
import { fail } from '../failures';
import type { Meter } from '../Meter';
import { typeOf, type Value } from '../values';
import { func, method } from './define';

// Positions count code points, and so text is spread into an array first.

const QUOTED = new Map([
  ...Array.from(GO_ESCAPES, ([code, letter]) => [letter, `\\${code}`] as const),
  ['\\', '\\\\'],
  ['"', '\\"'],
]);

/** Go's `%q`, which also escapes what cannot be printed. */
export function quote(text: string): string {
  return quoteControls(text).replace(/(?! )[\p{C}\p{Z}]/gu, letter => {
    const code = letter.codePointAt(0)!;
    const hex = (digits: number) => code.toString(16).padStart(digits, '0');
    if (code < 0x80) return `\\x${hex(2)}`;
    return code < 0x10000 ? `\\u${hex(4)}` : `\\U${hex(8)}`;
  });
}

function quoteControls(text: string): string {
  return `"${Array.from(text, letter => QUOTED.get(letter) ?? letter).join('')}"`;
}

/** Go's idea of white space, which has U+0085 and lacks U+FEFF. */
export function trimSpace(text: string): string {
  const isSpace = (at: number) => /\p{White_Space}/u.test(text[at]);
  let [start, end] = [0, text.length];
  while (start < end && isSpace(start)) start++;
  while (end > start && isSpace(end - 1)) end--;
  return text.slice(start, end);
}

function position(letters: string[], index: bigint): number {
  if (index < 0 || index > letters.length) fail(`index out of range: ${index}`);
  return Number(index);
}

function search(
  find: 'indexOf' | 'lastIndexOf',
  text: string,
  part: string,
  from?: bigint,
): bigint {
  const letters = [...text];
  if (from !== undefined) {
    if (part === '') return from;
    if (from < 0) fail(`index out of range: ${from}`);
    if (from >= letters.length) return -1n;
  }
  const offset =
    from === undefined
      ? undefined
      : letters.slice(0, Number(from)).join('').length;
  const found = text[find](part, offset);
  return BigInt(found < 0 ? -1 : [...text.slice(0, found)].length);
}

function substring(text: string, from: bigint, to?: bigint): string {
  const letters = [...text];
  if (to !== undefined && from > to)
    fail(`invalid substring range. start: ${from}, end: ${to}`);
  const start = position(letters, from);
  const end = to === undefined ? undefined : position(letters, to);
  return letters.slice(start, end).join('');
}

function limitParts(parts: string[], separator: string, limit: bigint) {
  if (limit < 0 || limit >= parts.length) return parts;
  if (limit === 0n) return [];
  const kept = Number(limit) - 1;
  return [...parts.slice(0, kept), parts.slice(kept).join(separator)];
}

function split(text: string, separator: string, limit: bigint, meter: Meter) {
  meter.chargeText(text.length * 2);
  const parts = separator === '' ? [...text] : text.split(separator);
  return limitParts(parts, separator, limit);
}

function join(parts: Value[], separator: string, meter: Meter): string {
  let length = 0;
  for (const part of parts) {
    if (typeof part !== 'string')
      return fail(`join: invalid input: ${typeOf(part)}`);
    length += part.length + separator.length;
  }
  meter.spend(parts.length + length / 4);
  return parts.join(separator);
}

function replace(
  text: string,
  old: string,
  replacement: string,
  count: bigint,
  meter: Meter,
): string {
  meter.chargeText(text.length * 2);
  const parts = old === '' ? ['', ...text, ''] : text.split(old);
  const limit = count < 0 ? count : count + 1n;
  return join(limitParts(parts, old, limit), replacement, meter);
}

export const STRINGS = [
  method('contains', ['string', 'string'], (text, part) => text.includes(part)),
  method('startsWith', ['string', 'string'], (text, part) =>
    text.startsWith(part),
  ),
  method('endsWith', ['string', 'string'], (text, part) => text.endsWith(part)),
  method('charAt', ['string', 'int'], (text, index) => {
    const letters = [...text];
    return letters[position(letters, index)] ?? '';
  }),
  ...(['indexOf', 'lastIndexOf'] as const).flatMap(find => [
    method(find, ['string', 'string'], (text, part) =>
      search(find, text, part),
    ),
    method(find, ['string', 'string', 'int'], (text, part, from) =>
      search(find, text, part, from),
    ),
  ]),
  method('lowerAscii', ['string'], text =>
    text.replace(/[A-Z]+/g, run => run.toLowerCase()),
  ),
  method('upperAscii', ['string'], text =>
    text.replace(/[a-z]+/g, run => run.toUpperCase()),
  ),
  method('replace', ['string', 'string', 'string'], (text, old, next, meter) =>
    replace(text, old, next, -1n, meter),
  ),
  method('replace', ['string', 'string', 'string', 'int'], replace),
  method('split', ['string', 'string'], (text, separator, meter) =>
    split(text, separator, -1n, meter),
  ),
  method('split', ['string', 'string', 'int'], split),
  method('join', ['list'], (parts, meter) => join(parts, '', meter)),
  method('join', ['list', 'string'], join),
  method('substring', ['string', 'int'], (text, from) => substring(text, from)),
  method('substring', ['string', 'int', 'int'], (text, from, to) =>
    substring(text, from, to),
  ),
  method('trim', ['string'], trimSpace),
  func('strings.quote', ['string'], quoteControls),
];
