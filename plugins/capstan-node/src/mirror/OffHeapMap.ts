import { offHeap } from './storage';

/**
 * A map that keeps its JSON values compressed, outside the heap.
 *
 * @public
 */
export class OffHeapMap<T> implements ReadonlyMap<string, T> {
  readonly #storage = offHeap<T>();
  readonly #slots = new Map<string, number>();

  get size(): number {
    return this.#slots.size;
  }

  has(key: string): boolean {
    return this.#slots.has(key);
  }

  /** Gives a new copy each time. */
  get(key: string): T | undefined {
    const slot = this.#slots.get(key);
    return slot === undefined ? undefined : this.#storage.read(slot);
  }

  set(key: string, value: T): void {
    const former = this.#slots.get(key);
    this.#slots.set(key, this.#storage.write(value, undefined));
    if (former !== undefined) this.#storage.release(former);
  }

  delete(key: string): void {
    const slot = this.#slots.get(key);
    if (slot !== undefined) this.#storage.release(slot);
    this.#slots.delete(key);
  }

  keys() {
    return this.#slots.keys();
  }

  *values(): Generator<T, undefined> {
    for (const [, value] of this) yield value;
  }

  *entries(): Generator<[string, T], undefined> {
    for (const key of this.keys()) yield [key, this.get(key)!];
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  forEach(visit: (value: T, key: string, map: this) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  }
}
