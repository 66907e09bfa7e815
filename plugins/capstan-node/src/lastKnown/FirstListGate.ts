import { getOrCreate, type KubeObject } from '@capstan-gitops/core';
import type { MirroredKind, MirrorService } from '../mirror/types';
import { OffHeapGroupedMap } from '../offHeap/OffHeapGroupedMap';

/** How long a cluster's first objects wait for lists that make no progress. */
const MAX_WAIT_MS = 10_000;

interface Waiting {
  since: number;
  listed?: number;
}

/**
 * Holds a cluster's changes back until each kind has been listed once. Otherwise
 * an entity would be written before its Namespace's owner is known, and again after.
 */
export class FirstListGate<Change> {
  readonly #waiting = new Map<string, Waiting>();
  /** By cluster. */
  readonly #changes = new OffHeapGroupedMap<Change>();
  readonly #open = new Set<string>();
  readonly #startedAt = performance.now();

  constructor(
    private readonly mirror: Pick<MirrorService, 'tallies'>,
    private readonly kinds: readonly MirroredKind<KubeObject>[],
    private readonly waitsFor: (cluster: string) => boolean = () => false,
    private readonly apply: (change: Change) => void,
  ) {}

  isListing(cluster: string): boolean {
    if (this.#open.has(cluster)) return false;
    const isEarly = performance.now() - this.#startedAt < MAX_WAIT_MS;
    return isEarly || this.#waiting.has(cluster);
  }

  /** Applies the change now or when the gate opens. It replaces an earlier change of the key. */
  pass(cluster: string, key: string, change: Change): void {
    if (this.#open.has(cluster)) {
      this.apply(change);
      return;
    }
    getOrCreate(this.#waiting, cluster, () => ({ since: performance.now() }));
    this.#changes.set(cluster, key, change);
  }

  cancel(cluster: string, key: string): void {
    this.#changes.set(cluster, key, undefined);
  }

  /** Opens the gate of each cluster that has been listed, or has waited long enough. */
  update(): void {
    if (this.#waiting.size > 0) this.#noteProgress();
    const sources = this.kinds.flatMap(kind => kind.sources());
    for (const [cluster, own] of Map.groupBy(sources, it => it.cluster)) {
      if (this.#open.has(cluster) || this.waitsFor(cluster)) continue;
      const waiting = this.#waiting.get(cluster);
      const isOverdue =
        waiting && performance.now() - waiting.since > MAX_WAIT_MS;
      if (own.some(source => source.connecting) && !isOverdue) continue;
      this.#open.add(cluster);
      this.#waiting.delete(cluster);
      for (const key of this.#changes.keys(cluster)) {
        const change = this.#changes.get(cluster, key);
        this.cancel(cluster, key);
        if (change) this.apply(change);
      }
    }
  }

  // Ten thousand Services are listed long before as many Deployments, which name the owners.
  #noteProgress(): void {
    const tallies = this.mirror
      .tallies()
      .filter(({ group, kind }) =>
        this.kinds.some(
          ({ spec }) => spec.group === group && spec.kind === kind,
        ),
      );
    for (const [cluster, waiting] of this.#waiting) {
      const listed = tallies
        .filter(tally => tally.cluster === cluster)
        .reduce((sum, tally) => sum + tally.listed, 0);
      if (listed > (waiting.listed ?? listed))
        waiting.since = performance.now();
      waiting.listed = listed;
    }
  }
}
