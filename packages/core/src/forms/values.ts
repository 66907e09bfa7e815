import { excerpt, isFields, setOwn, type Fields } from '../kubernetes';
import { LIMITS } from './limits';

export const isEmpty = (value: unknown): boolean =>
  value === undefined || value === null || value === '';

/** A value as it is compared, and as a label holds it. */
export function textOf(value: unknown): string {
  if (isEmpty(value)) return '';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** Only decimal notation: `Number` would also take `0x10` and the empty string. */
export function numberOf(text: string): number | undefined {
  const isDecimal = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text.trim());
  return isDecimal && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

export function integerOf(text: string): number | undefined {
  const number = numberOf(text);
  return Number.isSafeInteger(number) ? number : undefined;
}

export function booleanOf(text: string): boolean | undefined {
  const word = text.trim().toLowerCase();
  if (['true', 'yes', 'on'].includes(word)) return true;
  return ['false', 'no', 'off'].includes(word) ? false : undefined;
}

/** The number or boolean that prints as exactly this text, else the text. */
export function scalarOf(text: string): string | number | boolean {
  const typed = numberOf(text) ?? booleanOf(text);
  return typed !== undefined && String(typed) === text ? typed : text;
}

export function isTooDeep(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return (
    levels === 0 || Object.values(value).some(it => isTooDeep(it, levels - 1))
  );
}

export const splitCommas = (text: string): string[] =>
  text.split(',').map(item => item.trim());

export const copyOf = (object: Fields): Fields =>
  JSON.parse(JSON.stringify(object));

/** Follows a dotted path, in which a key may itself hold dots, as a label's does. */
export function lookUp(root: unknown, path: string): unknown {
  const segments = path.replace(/^\./, '').split('.');
  let value = root;
  while (segments.length > 0) {
    if (typeof value !== 'object' || value === null) return undefined;
    let length = Math.min(segments.length, LIMITS.depth);
    const key = () => segments.slice(0, length).join('.');
    while (length > 0 && !Object.hasOwn(value, key())) length--;
    if (length === 0) return undefined;
    value = Reflect.get(value, key());
    segments.splice(0, length);
  }
  return value;
}

/** Sets a value, making its parents. `undefined` deletes it, and the parents that it leaves empty. */
export function setAt(
  root: Fields,
  [key, ...rest]: readonly string[],
  value: unknown,
): void {
  const present = Object.hasOwn(root, key) ? root[key] : undefined;
  let next = value;
  if (rest.length > 0) {
    if (value === undefined && !isFields(present)) return;
    const child = isFields(present) ? present : {};
    const wasEmpty = Object.keys(child).length === 0;
    setAt(child, rest, value);
    next = wasEmpty || Object.keys(child).length > 0 ? child : undefined;
  }
  if (next === undefined) delete root[key];
  else setOwn(root, key, next);
}

export const quoted = (text: string): string =>
  JSON.stringify(excerpt(text, 80));
