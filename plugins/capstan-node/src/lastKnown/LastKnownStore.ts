import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey, SetMap } from '@capstan-gitops/core';
import type { MirrorService } from '../mirror/types';
import { isDeleted } from './isDeleted';
import type {
  Dependent,
  LastKnownOptions,
  ObjectLookup,
  RemovalRules,
  RemovalTracker,
  StoredMap,
} from './types';
import pLimit, { type Limit } from 'p-limit';

const LOOKUPS_PER_CLUSTER = 8;
const CHECK_EVERY_MS = 1_000;
const RETRY_MS = 3_000;

interface PendingDeletion {
  object: ObjectRef;
  lookup: ObjectLookup;
  /** Infinity while a lookup is queued or running. */
  retryAt: number;
}

/**
 * What was last seen of some cluster objects. A value outlasts an outage and a
 * restart. It is removed only when its object is missing from a current watch,
 * its grace or hold is over, and the API server confirms that it is gone.
 *
 * @public
 */
export class LastKnownStore<T> {
  readonly #tracker: RemovalTracker;
  readonly #pending = new Map<string, PendingDeletion>();
  /** The keys of missing details, by cluster. */
  readonly #missingDetails = new SetMap<string>();
  readonly #limits = new Map<string, Limit>();
  readonly #timer: NodeJS.Timeout;

  /** An entity source gets one from `context.lastKnown`. */
  constructor(
    private readonly stored: StoredMap<T>,
    private readonly options: LastKnownOptions<T>,
    private readonly removals: RemovalRules,
    private readonly mirror: Pick<MirrorService, 'request'>,
  ) {
    for (const [key, value] of stored.values) {
      const object = options.objectOf?.(value);
      if (object && removals.isRetired(object.cluster))
        stored.set(key, undefined);
    }
    this.#tracker = removals.track(stored.name, {
      dependentsIn: cluster => this.#dependentsIn(cluster),
      onDue: cluster => {
        this.#checkPending();
        if (this.#missingDetails.has(cluster)) options.onDetailDue?.(cluster);
      },
    });
    this.#timer = setInterval(() => this.#checkPending(), CHECK_EVERY_MS);
  }

  get values(): ReadonlyMap<string, T> {
    return this.stored.values;
  }

  /**
   * Stores what the cluster has now, and ends the object's grace.
   *
   * @param isNew - Whether the object has just been created.
   */
  set(key: string, value: T, isNew = !this.values.has(key)): void {
    const object = this.options.objectOf?.(value);
    if (object) this.markPresent(key, object, isNew);
    const before = this.values.get(key);
    if (this.stored.set(key, value))
      this.options.onChange?.({ key, before, after: value });
  }

  /** Removes a value at once. For an object that may have been deleted, use `markMissing`. */
  delete(key: string): void {
    const { objectOf, detailKeyOf, createdAtOf, onChange } = this.options;
    const before = this.values.get(key);
    if (before === undefined) return;
    const object = objectOf?.(before);
    const detail = detailKeyOf?.(before);
    this.#pending.delete(key);
    if (object) this.#tracker.forget(object.cluster, objectKey(object));
    if (object && detail) this.#forgetDetail(object.cluster, detail);
    if (createdAtOf) this.removals.tombstones.add(key, createdAtOf(before));
    this.stored.set(key, undefined);
    onChange?.({ key, before });
  }

  /** Ends the object's grace, and leaves its value as it is. */
  markPresent(key: string, object: ObjectRef, isNew = false): void {
    this.#pending.delete(key);
    this.#tracker.markPresent(object.cluster, objectKey(object), isNew);
  }

  /** Starts a stored object's grace. Call it only if a settled watch lacks the object. */
  markMissing(key: string, lookup: ObjectLookup): void {
    const value = this.values.get(key);
    const object = value && this.options.objectOf?.(value);
    if (!object || this.#pending.has(key)) return;
    this.#pending.set(key, { object, lookup, retryAt: 0 });
    this.#tracker.markMissing(object.cluster, objectKey(object));
    const detail = this.options.detailKeyOf?.(value);
    if (detail) this.#missDetail(object.cluster, detail);
  }

  isMissing(key: string): boolean {
    return this.#pending.has(key);
  }

  /** The stored values of a cluster whose keys are not among those found. */
  absentFrom(cluster: string, found: Pick<Set<string>, 'has'>): [string, T][] {
    return [...this.values].filter(
      ([key, value]) =>
        this.options.objectOf?.(value).cluster === cluster && !found.has(key),
    );
  }

  /**
   * A detail is a part of a value, such as a relation, that can go and return
   * on its own. Call this when one is missing: it is to be kept while this is true.
   */
  keepsDetail(cluster: string, key: string): boolean {
    const isDue = this.#missDetail(cluster, key);
    if (isDue) this.#forgetDetail(cluster, key);
    return !isDue;
  }

  markDetailPresent(cluster: string, key: string, isNew = false): void {
    this.#missingDetails.delete(cluster, key);
    this.#tracker.markPresent(cluster, key, isNew);
  }

  /** The object's own creation time or, if it was created again within an hour, the earlier one. */
  firstCreatedAt(key: string, createdAt: string): string {
    const value = this.values.get(key);
    const removed = this.removals.tombstones.take(key);
    const earlier = value ? this.options.createdAtOf?.(value) : removed;
    return earlier && earlier < createdAt ? earlier : createdAt;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#pending.clear();
  }

  #missDetail(cluster: string, key: string): boolean {
    this.#missingDetails.add(cluster, key);
    return this.#tracker.markMissing(cluster, key);
  }

  #forgetDetail(cluster: string, key: string): void {
    this.#missingDetails.delete(cluster, key);
    this.#tracker.forget(cluster, key);
  }

  *#dependentsIn(cluster: string): Iterable<Required<Dependent>> {
    for (const [key, value] of this.values) {
      const object = this.options.objectOf?.(value);
      if (object && object.cluster !== cluster) continue;
      for (const dependent of this.options.dependentsOf(value, cluster, key))
        yield { key: object ? objectKey(object) : key, ...dependent };
    }
  }

  #checkPending(): void {
    for (const [key, pending] of this.#pending) {
      if (pending.retryAt > performance.now() || !this.#isDue(key, pending))
        continue;
      const { cluster } = pending.object;
      const limit = this.#limits.get(cluster) ?? pLimit(LOOKUPS_PER_CLUSTER);
      this.#limits.set(cluster, limit);
      if (this.options.isNeeded?.(pending.object)) continue;
      pending.retryAt = Infinity;
      void limit(() => this.#confirm(key, pending));
    }
  }

  #isDue(key: string, pending: PendingDeletion): boolean {
    const { object } = pending;
    return (
      this.#pending.get(key) === pending &&
      this.#tracker.markMissing(object.cluster, objectKey(object))
    );
  }

  async #confirm(key: string, pending: PendingDeletion): Promise<void> {
    const { object, lookup } = pending;
    const isGone =
      this.#isDue(key, pending) &&
      (await isDeleted(this.mirror, object, lookup).catch(() => false));
    pending.retryAt = performance.now() + RETRY_MS;
    // The object may have returned, or a hold begun, while the cluster was asked.
    if (!isGone || !this.#isDue(key, pending)) return;
    if (lookup.onGone) lookup.onGone();
    else this.delete(key);
  }
}
