import { fitsInt } from '../../go';
import type { Quantity } from '../objects/quantity';
import { fail, Unknown } from './failures';

export interface Url {
  scheme: string;
  host: string;
  escapedPath: string;
  query: string;
}

export interface Address {
  bits: 32 | 128;
  value: bigint;
  text: string;
}

export interface Version {
  release: bigint[];
  preRelease: string[];
}

/** What each type without a JavaScript counterpart holds. Times are nanoseconds. */
export interface Payloads {
  uint: bigint;
  duration: bigint;
  timestamp: bigint;
  type: string;
  optional: Value | undefined;
  /** On the server, `a == b` never holds if `b` came from `add` or `sub`. */
  quantity: Quantity & { isSum?: boolean };
  url: Url;
  ip: Address;
  cidr: { address: Address; length: number };
  format: (text: string) => string[];
  semver: Version;
}

export class Boxed<T extends keyof Payloads = keyof Payloads> {
  constructor(
    readonly type: T,
    readonly payload: Payloads[T],
    /** Equal for equal values of one type. */
    readonly identity: unknown = payload,
  ) {}
}

export type Key = string | boolean | bigint;

/** A map, of which some values, or some keys, may be unknown. */
export class CelMap {
  constructor(
    private readonly known: ReadonlyMap<Key, Value | Unknown>,
    /** Set if the map may have other keys too. */
    private readonly others?: Unknown,
  ) {}

  has(key: Key): boolean {
    if (this.known.has(key)) return true;
    if (this.others) throw this.others;
    return false;
  }

  get(key: Key): Value | undefined {
    const value = this.known.has(key) ? this.known.get(key) : this.others;
    if (value instanceof Unknown) throw value;
    return value;
  }

  get size(): number {
    if (this.others) throw this.others;
    return this.known.size;
  }

  keys(): Key[] {
    if (this.others) throw this.others;
    return [...this.known.keys()];
  }
}

/** An `int` is a bigint and a `double` is a number. */
export type Value =
  | null
  | boolean
  | bigint
  | number
  | string
  | Uint8Array
  | Value[]
  | CelMap
  | Boxed;

interface Natives {
  null: null;
  bool: boolean;
  int: bigint;
  double: number;
  string: string;
  bytes: Uint8Array;
  list: Value[];
  map: CelMap;
}

export type TypeName = keyof Natives | keyof Payloads;

/** How a function receives an argument of each type. */
export type Arguments = Natives & Payloads & { dyn: Value };

export function typeOf(value: Value): TypeName {
  if (typeof value === 'string') return 'string';
  if (typeof value === 'bigint') return 'int';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'number') return 'double';
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'list';
  if (value instanceof CelMap) return 'map';
  return value instanceof Boxed ? value.type : 'bytes';
}

export function isBoxed<T extends keyof Payloads>(
  value: Value,
  type: T,
): value is Boxed<T> {
  return value instanceof Boxed && value.type === type;
}

export function isBytes(value: Value): value is Uint8Array {
  return typeOf(value) === 'bytes';
}

export function optional(value: Value | undefined): Boxed<'optional'> {
  return new Boxed('optional', value);
}

export function int(value: bigint): bigint {
  return fitsInt(value) ? value : fail('integer overflow');
}

export function uint(value: bigint): Boxed<'uint'> {
  if (BigInt.asUintN(64, value) !== value) fail('unsigned integer overflow');
  return new Boxed('uint', value);
}

/** Equal numbers are one key, whatever their types. */
export function keyOf(value: Value): Key | undefined {
  if (typeof value === 'number')
    return Number.isInteger(value) ? BigInt(value) : undefined;
  if (isBoxed(value, 'uint')) return value.payload;
  return typeof value === 'object' ? undefined : value;
}

/** Marks, in JSON data, a map that may have more keys than those given. */
export class Incomplete {
  constructor(
    readonly known: Record<string, unknown>,
    readonly others: Unknown,
  ) {}
}

function mapOf(fields: object, others?: Unknown): CelMap {
  const entries = new Map<Key, Value | Unknown>();
  for (const [key, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    entries.set(key, value instanceof Unknown ? value : fromJson(value));
  }
  return new CelMap(entries, others);
}

/** As in Kubernetes, a whole number is an `int`. A field may hold an `Unknown`. */
export function fromJson(data: unknown): Value {
  switch (typeof data) {
    case 'string':
    case 'boolean':
      return data;
    case 'bigint':
      return fitsInt(data) ? data : Number(data);
    case 'number':
      return Number.isInteger(data) ? fromJson(BigInt(data)) : data;
    case 'object':
      if (data === null) return null;
      if (Array.isArray(data)) return data.map(fromJson);
      if (data instanceof Incomplete) return mapOf(data.known, data.others);
      return mapOf(data);
    default:
      return null;
  }
}
