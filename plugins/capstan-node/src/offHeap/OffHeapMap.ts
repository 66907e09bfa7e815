import type { GroupedMap } from '@capstan-gitops/core';
import { OffHeapGroupedMap } from './OffHeapGroupedMap';

/**
 * A map that keeps its JSON values compressed, outside the heap, in the order of
 * their keys. `get` gives a new copy, but iterations may share their values.
 *
 * @public
 */
export class OffHeapMap<T> implements ReadonlyMap<string, T> {
  readonly #held: GroupedMap<T> & Pick<OffHeapGroupedMap<T>, 'copyOf'> =
    new OffHeapGroupedMap();

  get size(): number {
    return this.#held.size;
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  get(key: string): T | undefined {
    return this.#held.copyOf('', key);
  }

  set(key: string, value: T): void {
    this.#held.set('', key, value);
  }

  delete(key: string): void {
    this.#held.set('', key, undefined);
  }

  *keys(): Generator<string, undefined> {
    yield* this.#held.keys('');
  }

  values() {
    return this.#held.group('').values();
  }

  entries() {
    return this.#held.group('').entries();
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  forEach(visit: (value: T, key: string, map: this) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  }
}
