const NONE: ReadonlySet<never> = new Set();
/** Most keys have a value or two, and an array of those is a third of a Set's size. */
const MOST_IN_ARRAY = 4;

/** A map from keys to sets that keeps no empty set. */
export class SetMap<T> {
  readonly #sets = new Map<string, T[] | Set<T>>();

  /** The key's values. The set is valid only until they next change. */
  get(key: string): ReadonlySet<T> {
    const held = this.#sets.get(key);
    return Array.isArray(held) ? new Set(held) : (held ?? NONE);
  }

  /** Like `get`, but builds no Set. */
  values(key: string): Iterable<T> {
    return this.#sets.get(key) ?? NONE;
  }

  count(key: string): number {
    const held = this.#sets.get(key) ?? NONE;
    return Array.isArray(held) ? held.length : held.size;
  }

  /** Whether the key has this value or, if none is given, any value. */
  has(key: string, value?: T): boolean {
    const held = this.#sets.get(key);
    if (!held || value === undefined) return held !== undefined;
    return Array.isArray(held) ? held.includes(value) : held.has(value);
  }

  keys(): IterableIterator<string> {
    return this.#sets.keys();
  }

  add(key: string, value: T): void {
    const held = this.#sets.get(key) ?? [];
    if (!Array.isArray(held)) {
      held.add(value);
    } else if (!held.includes(value)) {
      const all = held.concat([value]);
      this.#sets.set(key, all.length > MOST_IN_ARRAY ? new Set(all) : all);
    }
  }

  delete(key: string, value: T): void {
    const held = this.#sets.get(key) ?? [];
    if (Array.isArray(held)) {
      const rest = held.filter(other => other !== value);
      // The copy drops the spare room that `filter` leaves.
      if (rest.length > 0) this.#sets.set(key, rest.slice());
      else this.#sets.delete(key);
    } else if (held.delete(value) && held.size === 0) {
      this.#sets.delete(key);
    }
  }
}
