import { fitsInt, GO_ESCAPES } from '../../../go';
import { Fault } from '../TemplateError';
import { narrowed } from '../values';

const ESCAPE =
  /((?:\\x[\da-fA-F]{2}|\\[0-3][0-7]{2})+)|\\(u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^])/g;

/** `\xc3\xa9` spells the bytes of UTF-8, except in a character constant. */
function fromBytes(escapes: string, quote: string): string {
  const bytes = escapes
    .split('\\')
    .slice(1)
    .map(code =>
      code[0] === 'x' ? parseInt(code.slice(1), 16) : parseInt(code, 8),
    );
  return quote === "'"
    ? bytes.map(byte => String.fromCharCode(byte)).join('')
    : new TextDecoder().decode(Uint8Array.from(bytes));
}

export function unquote(text: string): string {
  const quote = text[0];
  const inner = text.slice(1, -1);
  if (quote === '`') return inner.replaceAll('\r', '');
  return inner.replace(ESCAPE, (escape, bytes?: string, code = '') => {
    if (bytes) return fromBytes(bytes, quote);
    if (code === quote || code === '\\') return code;
    const point = code.length > 1 ? parseInt(code.slice(1), 16) : Infinity;
    const isSurrogate = point >= 0xd800 && point <= 0xdfff;
    if (point <= 0x10ffff && !isSurrogate) return String.fromCodePoint(point);
    const character = GO_ESCAPES.get(code);
    if (character) return character;
    throw new Fault(
      `${escape} is not an escape; double the backslash, or put the string in backquotes`,
    );
  });
}

export function readCharacter(text: string): number {
  const [character, ...more] = unquote(text);
  if (character === undefined || more.length > 0) {
    throw new Fault(
      `single quotes hold one character; write a string as "${text.slice(1, -1)}"`,
    );
  }
  return character.codePointAt(0)!;
}

const INTEGER = /^(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/;
const DECIMAL = /^(?=.*[.e])(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/;
const STRAY_UNDERSCORE =
  /(?<!\d|^0[xob]|^0x[\w]*[a-f])_|_(?![\da-f])|^(?!0x).*_e/;
const LONGEST_NUMBER = 400;

export function readNumber(text: string): number | bigint {
  const unsigned = text.replace(/^[+-]/, '').toLowerCase();
  const digits = unsigned.replaceAll('_', '');
  const isNegative = text[0] === '-';
  if (text.length <= LONGEST_NUMBER && !STRAY_UNDERSCORE.test(unsigned)) {
    if (INTEGER.test(digits)) {
      const size = BigInt(digits.replace(/^0(?=\d)/, '0o'));
      const value = isNegative ? -size : size;
      if (fitsInt(value)) return narrowed(value);
      throw new Fault(`${text} does not fit 64 bits`);
    }
    const size = DECIMAL.test(digits) ? Number(digits) : NaN;
    if (Number.isFinite(size)) return isNegative ? -size : size;
  }
  throw new Fault(`${text} is not a number`);
}
