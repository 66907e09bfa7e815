const NONE: ReadonlySet<never> = new Set();

/**
 * A map from keys to sets that keeps no empty set.
 *
 * @public
 */
export class SetMap<T> {
  readonly #sets = new Map<string, Set<T>>();

  get(key: string): ReadonlySet<T> {
    return this.#sets.get(key) ?? NONE;
  }

  keys(): IterableIterator<string> {
    return this.#sets.keys();
  }

  add(key: string, value: T): void {
    const set = this.#sets.get(key) ?? new Set<T>();
    this.#sets.set(key, set.add(value));
  }

  delete(key: string, value: T): void {
    const set = this.#sets.get(key);
    if (set?.delete(value) && set.size === 0) this.#sets.delete(key);
  }
}
