import { isFields, mapValues, messageOf } from '../../kubernetes';
import type { Scope } from '../Scope';
import { quoted } from '../values';
import { Slot } from './Slot';

/** An entry with a value in the place of each slot. An empty one is left out. */
export type Filled<T> =
  T extends Slot<infer Value>
    ? Value
    : T extends object
      ? { [Key in keyof T]: Filled<T[Key]> }
      : T;

/** Why a child cannot be made. */
export class ChildFault extends Error {
  constructor(
    /** The key in the Katalog. */
    readonly key: string,
    message: string,
    /** The template at fault, which may point to an input. */
    readonly source = '',
    /** The message for a form's user, to be put after that input's label. */
    readonly fault?: string,
  ) {
    super(message);
  }
}

function fillSlot(
  { source, type, isRequired }: Slot,
  key: string,
  scope: Scope,
) {
  let text: string;
  try {
    text = scope.render(source);
  } catch (error) {
    throw new ChildFault(key, messageOf(error), source);
  }
  if (text === '' && isRequired)
    throw new ChildFault(
      key,
      'it is required, but has no value',
      source,
      'is required',
    );
  if (text === '' && !type.keepsEmpty) return undefined;
  const value = type.parse(text);
  if (value === undefined)
    throw new ChildFault(
      key,
      `${quoted(text)} must be ${type.expected}`,
      source,
      `gives ${quoted(text)}, which must be ${type.expected}`,
    );
  return value;
}

function fillAny(value: unknown, key: string, scope: Scope): unknown {
  if (value instanceof Slot) return fillSlot(value, key, scope);
  if (Array.isArray(value))
    return value.map((item, index) => fillAny(item, `${key}[${index}]`, scope));
  if (!isFields(value)) return value;
  return mapValues(value, (item, name) =>
    fillAny(item, `${key}.${name}`, scope),
  );
}

export const fill = <T>(entry: T, key: string, scope: Scope) =>
  fillAny(entry, key, scope) as Filled<T>;
