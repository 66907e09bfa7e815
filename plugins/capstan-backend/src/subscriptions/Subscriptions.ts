import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  matchesLookup,
  objectKey,
  SetMap,
  type StringMap,
  type WorkloadLookup,
} from '@capstan-gitops/core';

/** An open page reads at least every 30 s, though not always from the same replica. */
export const INTEREST_MS = 5 * 60_000;

interface Interest {
  until: number;
  objectKeys: string[];
}

/**
 * The entities that this replica has served lately. Each replica signals for
 * its own readers, so one that lags corrects them when it catches up.
 */
export class Subscriptions {
  readonly #interests = new Map<string, Interest>();
  readonly #byObject = new SetMap<string>();
  readonly #lookups = new Map<string, WorkloadLookup>();

  note(
    entityRef: string,
    objects: ObjectRef[],
    lookup: WorkloadLookup | undefined,
  ): void {
    this.#forget(entityRef);
    const objectKeys = objects.map(objectKey);
    this.#interests.set(entityRef, {
      until: performance.now() + INTEREST_MS,
      objectKeys,
    });
    for (const key of objectKeys) this.#byObject.add(key, entityRef);
    if (lookup) this.#lookups.set(entityRef, lookup);
  }

  has(entityRef: string): boolean {
    return this.#interests.has(entityRef);
  }

  entityRefs(): Iterable<string> {
    return this.#interests.keys();
  }

  /** The entities that show an object or, given its labels, would now find it. */
  concernedBy(object: ObjectRef, labels?: StringMap): Set<string> {
    const refs = new Set(this.#byObject.get(objectKey(object)));
    for (const [ref, lookup] of labels ? this.#lookups : []) {
      if (matchesLookup(lookup, object, labels!)) refs.add(ref);
    }
    return refs;
  }

  expire(): void {
    // Renewal moves an interest to the end, so the oldest come first.
    for (const [ref, { until }] of this.#interests) {
      if (until > performance.now()) return;
      this.#forget(ref);
    }
  }

  #forget(entityRef: string): void {
    for (const key of this.#interests.get(entityRef)?.objectKeys ?? [])
      this.#byObject.delete(key, entityRef);
    this.#interests.delete(entityRef);
    this.#lookups.delete(entityRef);
  }
}
