import { qualifiedKind } from '@capstan-gitops/core';
import type { GroupKind } from '../extensions/compositionProviders';
import type { GraphService } from '../graph/GraphService';
import { KindDemand, MAX_KINDS } from './KindDemand';
import { ABOUT_TO_BE_READ } from './partsOf';
import { isSameKind, partKindsOf } from './references';
import type { ComposedObject } from './types';
import type { WatchContext } from './WatchContext';
import { WatchedKind, type Watch } from './WatchedKind';

/** A watch outlives its last reference by this long, so that a replaced instance costs no new list. */
export const LINGER_MS = 10_000;

interface PartWatch {
  kind: GroupKind;
  /** Changes when the watch has to be replaced. */
  signature: string;
  watched: Watch;
  unusedSince?: number;
}

type Plan = Pick<PartWatch, 'kind' | 'signature'> & { open(): Watch };

/** Watches the kinds that one cluster's instances refer to. */
export class PartWatches {
  readonly #demand = new KindDemand();
  /** Like the next, by qualified kind. */
  readonly #watches = new Map<string, PartWatch>();
  #refused = new Set<string>();
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly context: WatchContext,
    private readonly graph: GraphService,
    private readonly review: () => void,
  ) {}

  /** Counts an object's references in, or out. Returns whether the watches may have to change. */
  count(found: ComposedObject, step: 1 | -1): boolean {
    const tenant = found.namespace || (found.instance?.claim?.namespace ?? '');
    return (
      found.instance !== undefined &&
      this.#demand.count(tenant, partKindsOf(found), step)
    );
  }

  /** The kinds in use of which only discovery can tell. */
  sought(): GroupKind[] {
    return this.#demand.kinds().filter(it => !this.#workloadsOf(it));
  }

  all(): Watch[] {
    return Array.from(this.#watches.values(), it => it.watched);
  }

  /** The kind's watch, or why there is none. Nothing if the cluster has no such kind. */
  get(kind: GroupKind): Watch | { unread: string } | undefined {
    const key = qualifiedKind(kind);
    const watch = this.#watches.get(key);
    if (watch) return watch.watched;
    if (this.#refused.has(key) || !this.#demand.has(kind))
      return { unread: 'Too many kinds are in use' };
    const lookup = this.context.served.lookUp(kind);
    if (lookup?.served?.isWatchable === false)
      return { unread: 'Its kind cannot be watched' };
    if (!lookup || lookup.served || this.#workloadsOf(kind))
      return { unread: ABOUT_TO_BE_READ };
    return lookup.failure ? { unread: lookup.failure } : undefined;
  }

  /** Leaves out the kinds of instances, which are watched as such. Returns whether anything changed. */
  adjust(isInstanceKind: (kind: GroupKind) => boolean): boolean {
    const plans = new Map(
      this.#demand
        .kinds()
        .flatMap(it => (isInstanceKind(it) ? [] : (this.#planFor(it) ?? [])))
        .map(it => [qualifiedKind(it.kind), it]),
    );
    const admitted = this.#demand.admit(new Set(plans.keys()), this.#watches);
    const refused = new Set([...plans.keys()].filter(it => !admitted.has(it)));
    this.#refused = refused;

    let hasChanged = false;
    let room = MAX_KINDS - admitted.size;
    const now = Date.now();
    for (const [key, watch] of this.#watches) {
      const isUnused =
        !this.#demand.has(watch.kind) && !isInstanceKind(watch.kind);
      watch.unusedSince = isUnused ? (watch.unusedSince ?? now) : undefined;
      const stays =
        watch.unusedSince === undefined
          ? admitted.has(key) && plans.get(key)?.signature === watch.signature
          : now - watch.unusedSince < LINGER_MS && room-- > 0;
      if (stays) continue;
      this.#watches.delete(key);
      watch.watched.stop();
      hasChanged = true;
    }
    for (const [key, { kind, signature, open }] of plans) {
      if (!admitted.has(key) || this.#watches.has(key)) continue;
      const watched = open();
      this.#watches.set(key, { kind, signature, watched });
      watched.start(this.context.onObject);
      hasChanged = true;
    }
    this.#awaitUnused(now);
    return hasChanged;
  }

  stop(): void {
    clearTimeout(this.#timer);
    for (const watch of this.all()) watch.stop();
  }

  #awaitUnused(now: number): void {
    clearTimeout(this.#timer);
    const times = [...this.#watches.values()].flatMap(
      it => it.unusedSince ?? [],
    );
    if (times.length === 0) return;
    const wait = Math.min(...times) + LINGER_MS - now;
    this.#timer = setTimeout(this.review, wait).unref();
  }

  #workloadsOf(kind: GroupKind) {
    return this.graph.workloadKinds().find(it => isSameKind(it.spec, kind));
  }

  #planFor(kind: GroupKind): Plan | undefined {
    const { cluster, mirror, projections } = this.context;
    const workloads = this.#workloadsOf(kind);
    if (workloads) {
      const open = () =>
        new WatchedKind(cluster, workloads, it =>
          projections.ofWorkload(workloads.spec, it),
        );
      return { kind, signature: 'workloads', open };
    }
    const served = this.context.served.lookUp(kind)?.served;
    if (!served?.isWatchable) return undefined;
    const open = () => {
      const mirrored = mirror.watchIn(cluster, projections.partSpec(served));
      return new WatchedKind(cluster, mirrored, it => it);
    };
    return { kind, signature: JSON.stringify(served), open };
  }
}
