import {
  isCurrent,
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  OffHeapGroupedMap,
  OffHeapMap,
  type GraphService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  objectKey,
  sameItems,
  type JudgedStoppage,
} from '@capstan-gitops/core';
import { forEachInSlices } from '../../../utils/forEachInSlices';
import type { DeliveryTroubles } from '../status/Details';

export interface StoppedWorkload {
  object: ObjectRef;
  stoppages: JudgedStoppage[];
}

/** Follows which workloads are kept from their changes. */
export class Stoppages {
  /** By the workload's key. One stays while its delivery is tried again. */
  readonly #stopped = new Map<string, StoppedWorkload>();
  readonly #outdated = new Map<string, ObjectRef>();
  readonly #changedKeys = new Set<string>();
  /** The subscription keys of what was read for each workload, and the reverse. */
  readonly #keys = new OffHeapMap<string[]>();
  readonly #dependents = new OffHeapGroupedMap<ObjectRef>();
  readonly #unsubscribes: (() => void)[];
  /** No workload is read until some cluster has an object that could deliver one. */
  #isIdle = true;

  /** @param onOutdated - Called when `update` has something to do. */
  constructor(
    private readonly graph: GraphService,
    private readonly troubles: DeliveryTroubles,
    onOutdated: () => void,
  ) {
    this.#unsubscribes = [
      graph.onChange(({ objects, declarations }) => {
        if (!declarations || this.#isIdle) return;
        for (const object of objects) this.#outdate(object);
        onOutdated();
      }),
      troubles.onChange(keys => {
        for (const key of keys) this.#changedKeys.add(key);
        onOutdated();
      }),
    ];
  }

  stop(): void {
    for (const unsubscribe of this.#unsubscribes) unsubscribe();
  }

  all(): StoppedWorkload[] {
    return [...this.#stopped.values()];
  }

  /** What stops a workload at this moment. Nothing while that is not known. */
  now(object: ObjectRef): JudgedStoppage[] | undefined {
    const source = this.graph.sourceOf(object);
    if (source && !isCurrent(source)) return undefined;
    const workload = this.graph.workload(object);
    if (!workload) return source && [];
    const { stoppages, isLive } = this.troubles.of(object, workload);
    return isLive && stoppages !== 'unsettled' ? stoppages : undefined;
  }

  async update(): Promise<void> {
    if (this.#isIdle && this.#hasDeliveries()) {
      this.#isIdle = false;
      await forEachInSlices(this.graph.workloads(), it =>
        this.#outdate(it.object),
      );
    }
    for (const key of this.#changedKeys)
      for (const object of this.#dependents.group(key).values())
        this.#outdate(object);
    this.#changedKeys.clear();
    const outdated = [...this.#outdated];
    this.#outdated.clear();
    await forEachInSlices(outdated, ([key, object]) => this.#read(key, object));
  }

  #hasDeliveries(): boolean {
    const hasObjects = this.troubles.sources().some(it => it.objects > 0);
    return hasObjects || this.#changedKeys.size > 0;
  }

  #outdate(object: ObjectRef): void {
    // Their workloads speak for them.
    if (isKind(object, 'Service') || isKind(object, 'Namespace')) return;
    this.#outdated.set(objectKey(object), object);
  }

  #read(key: string, object: ObjectRef): void {
    // A primary shows as a part of its target.
    const workload =
      !this.graph.targetOf(object) && this.graph.workload(object);
    const { stoppages = [], keys = [] } = workload
      ? this.troubles.of(object, workload)
      : {};
    if (stoppages.length === 0) this.#stopped.delete(key);
    else if (stoppages !== 'unsettled')
      this.#stopped.set(key, { object, stoppages });

    const before = this.#keys.get(key) ?? [];
    if (sameItems(before, keys)) return;
    for (const it of before) this.#dependents.set(it, key, undefined);
    for (const it of keys) this.#dependents.set(it, key, object);
    if (keys.length > 0) this.#keys.set(key, keys);
    else this.#keys.delete(key);
  }
}
