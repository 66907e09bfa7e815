import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey, sameItems, SetMap } from '@capstan-gitops/core';

/** Remembers what each provider's `status` last read, to tell whose status a change may alter. */
export class StatusReads {
  readonly #byWorkload = new Map<
    string,
    { object: ObjectRef; keys: string[] }
  >();
  /** The workloads' keys, by subscription key. */
  readonly #readers = new SetMap<string>();

  get isEmpty(): boolean {
    return this.#byWorkload.size === 0;
  }

  /** Without keys, it forgets the workload. */
  set(object: ObjectRef, keys: string[]): void {
    if (keys.length === 0 && this.isEmpty) return;
    const id = objectKey(object);
    const before = this.#byWorkload.get(id)?.keys ?? [];
    if (sameItems(before, keys)) return;
    for (const key of before) this.#readers.delete(key, id);
    for (const key of keys) this.#readers.add(key, id);
    if (keys.length > 0) this.#byWorkload.set(id, { object, keys });
    else this.#byWorkload.delete(id);
  }

  readersOf(keys: string[]): ObjectRef[] {
    const ids = new Set(keys.flatMap(key => [...this.#readers.values(key)]));
    return Array.from(ids, id => this.#byWorkload.get(id)!.object);
  }
}
