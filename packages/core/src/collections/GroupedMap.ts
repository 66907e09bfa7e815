import { getOrCreate } from './getOrCreate';

/**
 * JSON values by group and key, such as objects by namespace and name. Some
 * implementations give copies, so compare values by content, and change none.
 */
export interface GroupedMap<T> {
  readonly size: number;
  get(group: string, key: string): T | undefined;
  /** Without a value, deletes the key. */
  set(group: string, key: string, value: T | undefined): void;
  /** A whole group. It is valid until the next `set`. */
  group(group: string): ReadonlyMap<string, T>;
  /** Only the groups that have values. The map may change during iteration. */
  groups(): Iterable<string>;
  /** The map may change during iteration. */
  keys(group: string): Iterable<string>;
  clear(): void;
}

/** Decides where an index keeps its values. */
export type NewMap = <T>() => GroupedMap<T>;

export class HeapGroupedMap<T> implements GroupedMap<T> {
  size = 0;
  readonly #groups = new Map<string, Map<string, T>>();

  get(group: string, key: string): T | undefined {
    return this.#groups.get(group)?.get(key);
  }

  set(group: string, key: string, value: T | undefined): void {
    const values = getOrCreate(this.#groups, group, () => new Map());
    this.size -= values.size;
    if (value === undefined) values.delete(key);
    else values.set(key, value);
    this.size += values.size;
    if (values.size === 0) this.#groups.delete(group);
  }

  group(group: string): ReadonlyMap<string, T> {
    return this.#groups.get(group) ?? new Map();
  }

  groups(): Iterable<string> {
    return this.#groups.keys();
  }

  keys(group: string): Iterable<string> {
    return this.group(group).keys();
  }

  clear(): void {
    this.#groups.clear();
    this.size = 0;
  }
}

export const newHeapMap: NewMap = () => new HeapGroupedMap();
