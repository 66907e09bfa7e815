import { withGoExponent } from '../../../go';
import { TEMPLATE_LIMITS, type Budget } from '../limits';
import { Fault, pastLimit } from '../TemplateError';
import { describe, isNil, isNumber, show, TextBuilder } from '../values';
import { booleanOf, exactOf, expected, numberOf, textOf } from './arguments';

interface Directive {
  flags: string;
  width: number;
  precision?: number;
  verb: string;
}

const DIRECTIVE = /%([-+ 0#]*)(\d*)(?:\.(\d*))?([^]?)/gu;
const BASES: Record<string, number> = { b: 2, o: 8, d: 10, x: 16, X: 16 };
const PREFIXES: Record<string, string> = { b: '0b', o: '0', x: '0x', X: '0X' };
const MOST_DECIMALS = 20;
const EXACT_DIGITS = 100;

function pad(text: string, { flags, width }: Directive): string {
  const gap = width > 0 ? Math.max(0, width - [...text].length) : 0;
  if (flags.includes('-')) return text + ' '.repeat(gap);
  return (flags.includes('0') ? '0' : ' ').repeat(gap) + text;
}

function signed(
  digits: string,
  isNegative: boolean,
  directive: Directive,
  prefix = '',
): string {
  const { flags, width } = directive;
  const positive = ['+', ' '].find(flag => flags.includes(flag)) ?? '';
  const sign = isNegative ? '-' : positive;
  const zeros = flags.includes('0') && !flags.includes('-') ? width : 0;
  const padded = digits.padStart(zeros - sign.length, '0');
  const start = prefix === '0' && padded[0] === '0' ? '' : prefix;
  return pad(sign + start + padded, directive);
}

function formatInteger(value: unknown, directive: Directive): string {
  const { verb, precision, flags } = directive;
  const number = exactOf(value);
  if (number === undefined)
    throw expected(`a whole number for %${verb}`, value);
  if (precision === 0 && !number) return ' '.repeat(directive.width);
  const digits = (number < 0 ? -number : number).toString(BASES[verb]);
  const cased = verb === 'X' ? digits.toUpperCase() : digits;
  const kept = precision === undefined ? flags : flags.replaceAll('0', '');
  return signed(
    cased.padStart(precision ?? 0, '0'),
    number < 0,
    { ...directive, flags: kept },
    flags.includes('#') ? PREFIXES[verb] : '',
  );
}

/** JavaScript rounds an exact half up, and Go to the even digit. */
function rounded(write: (decimals: number) => string, decimals: number) {
  const [exact, exponent] = write(EXACT_DIGITS).split('e');
  const cut = exact.indexOf('.') + 1 + decimals;
  const kept = exact.slice(0, cut).replace(/\.$/, '');
  const staysEven = /^50*$/.test(exact.slice(cut)) && /[02468]$/.test(kept);
  if (!staysEven) return write(decimals);
  return exponent ? `${kept}e${exponent}` : kept;
}

function formatFraction(value: unknown, directive: Directive): string {
  const { verb, precision = 6 } = directive;
  if (precision > MOST_DECIMALS) {
    throw new Fault(
      `%${verb} has a limit of ${MOST_DECIMALS} decimals`,
      'limit',
    );
  }
  const number = numberOf(value);
  const size = Math.abs(number);
  const method = verb === 'e' ? 'toExponential' : 'toFixed';
  const digits = rounded(decimals => size[method](decimals), precision);
  return signed(withGoExponent(digits), number < 0, directive);
}

const cut = (text: string, { precision }: Directive) =>
  precision === undefined ? text : [...text].slice(0, precision).join('');

function hexadecimal(text: string, directive: Directive): string {
  const bytes = new TextEncoder().encode(text).slice(0, directive.precision);
  const digits = Array.from(bytes, byte => byte.toString(16).padStart(2, '0'));
  const hex = digits.join('');
  return pad(directive.verb === 'X' ? hex.toUpperCase() : hex, directive);
}

/** Go gives these a meaning that is not implemented here. */
function isExotic(value: unknown, directive: Directive): boolean {
  const { verb, flags, width, precision } = directive;
  const isText = typeof value === 'string' || isNil(value);
  if (verb === 'q') return /[+#]/.test(flags);
  if (/x/i.test(verb) && isText) return /[ #]/.test(flags);
  if (/[vs]/.test(verb) && !isText) {
    if (precision !== undefined) return true;
    if (typeof value === 'object') return width > 0 || /[ #]/.test(flags);
  }
  return flags.includes('#') && !(verb in PREFIXES);
}

function format(value: unknown, directive: Directive, budget: Budget): string {
  const { verb, flags } = directive;
  switch (verb) {
    case 'v':
    case 's': {
      const text = show(value, budget);
      if (!isNumber(value)) return pad(cut(text, directive), directive);
      const plain = { ...directive, flags: flags.replaceAll('+', '') };
      return signed(text.replace(/^-/, ''), value < 0, plain);
    }
    case 'q':
      return pad(JSON.stringify(cut(textOf(value), directive)), directive);
    case 't':
      return pad(String(booleanOf(value)), directive);
    case 'x':
    case 'X':
      if (typeof value !== 'string') return formatInteger(value, directive);
      budget.spend(value.length);
      return hexadecimal(value, directive);
    case 'b':
    case 'o':
    case 'd':
      return formatInteger(value, directive);
    case 'e':
    case 'f':
      return formatFraction(value, directive);
    default:
      throw new Fault(
        `%${verb} is not supported; use %v, %s, %q, %d, %b, %o, %x, %X, %f, %e, %t or %%`,
      );
  }
}

/** Where Go would print a complaint such as `%!d(MISSING)`, this fails. */
export function printf(text: string, values: unknown[], budget: Budget) {
  const output = new TextBuilder(budget);
  let end = 0;
  let used = 0;
  for (const match of text.matchAll(DIRECTIVE)) {
    const [whole, flags, width, precision, verb] = match;
    budget.spend(4);
    output.add(text.slice(end, match.index));
    end = match.index + whole.length;
    if ([width, precision].some(size => Number(size) > TEMPLATE_LIMITS.width))
      throw pastLimit('a width is over', TEMPLATE_LIMITS.width);
    if (verb === '%') {
      output.add('%');
      continue;
    }
    if (used === values.length)
      throw new Fault(`there is no value for %${verb}`);
    const directive = {
      flags,
      width: Number(width),
      precision: precision === undefined ? undefined : Number(precision),
      verb,
    };
    const value = values[used++];
    if (isExotic(value, directive))
      throw new Fault(`${whole} is not supported for ${describe(value)}`);
    output.add(format(value, directive, budget));
  }
  if (used < values.length)
    throw new Fault(`the format uses ${used} of ${values.length} values`);
  output.add(text.slice(end));
  return output.text;
}
