import { LRUCache } from 'lru-cache';

/** Hands out one copy of each value that was used lately, so that equal values share memory. */
export class Pool<T extends {}> {
  readonly #values: LRUCache<string, T>;

  constructor(max: number) {
    this.#values = new LRUCache({ max });
  }

  get(key: string, make: () => T): T {
    const known = this.#values.get(key);
    if (known !== undefined) return known;
    const value = make();
    this.#values.set(key, value);
    return value;
  }
}
