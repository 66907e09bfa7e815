import { isFields, mapValues, valueAt, type Fields } from '../../kubernetes';

/** A deep copy in which every whole number is a bigint. */
export function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyOf);
  if (isFields(value)) return mapValues(value, copyOf);
  return Number.isSafeInteger(value) ? BigInt(Number(value)) : value;
}

/** Sets each absent field, at any depth. */
export function fill(target: Fields, defaults: Fields): void {
  for (const [key, value] of Object.entries(defaults)) {
    if (key === '__proto__') continue;
    const present = valueAt(target, key);
    if (present === undefined) target[key] = value;
    else if (isFields(present) && isFields(value)) fill(present, value);
  }
}

/** The map at a path, to be changed in place; a detached one if there is none. */
export function fieldsAt(root: unknown, ...path: string[]): Fields {
  const [key, ...rest] = path;
  if (!isFields(root)) return {};
  return key === undefined ? root : fieldsAt(root[key], ...rest);
}

/** The words of a table that is written as text. */
export const words = (text: string) => new Set(text.trim().split(/\s+/));
