import {
  entityChannel,
  OPERATORS_CHANNEL,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  MirroredKind,
  MirrorService,
  OperatorIndexService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { objectKey, SetMap, type ReplicaSet } from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import type { SignalPublisher } from '../../subscriptions/SignalPublisher';
import {
  INTEREST_MS,
  type Subscriptions,
} from '../../subscriptions/Subscriptions';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';

/** Leases and Events are not watched, and the catalog sends no word of its changes. */
const TICK_MS = 15_000;
const COMPARE_MS = 200;

export interface ReadersParts {
  publisher: SignalPublisher;
  subscriptions: Subscriptions;
  workloads: WorkloadIndex;
  mirror: MirrorService;
  operators: OperatorIndexService;
  replicaSets?: MirroredKind<ReplicaSet>;
}

/** Signals changes of operators and resources to those who have read them here lately. */
export class Readers {
  readonly #entities = new Map<string, { until: number; keys: string[] }>();
  readonly #byKey = new SetMap<string>();
  /** The managers that operators' pages have shown. */
  readonly #shown = new Set<string>();
  /** By cluster: its CRDs when readers were last told. */
  readonly #compared = new Map<string, unknown>();
  readonly #comparing = new Set<string>();
  #operatorsUntil = 0;

  constructor(private readonly parts: ReadersParts) {}

  /** @param keys - Those of the entity in `InstanceIndex`. */
  noteEntity(entityRef: string, keys: string[]): void {
    this.#forget(entityRef);
    const until = performance.now() + INTEREST_MS;
    this.#entities.set(entityRef, { until, keys });
    for (const key of keys) this.#byKey.add(key, entityRef);
  }

  noteOperators(shown: ObjectRef[] = []): void {
    this.#operatorsUntil = performance.now() + INTEREST_MS;
    for (const object of shown) this.#shown.add(objectKey(object));
  }

  /** Returns the function that stops it. */
  start(): () => void {
    const { subscriptions, workloads, mirror, operators, replicaSets } =
      this.parts;
    const timer = setInterval(() => this.#tick(), TICK_MS);
    const stops = [
      () => clearInterval(timer),
      mirror.onSourcesChange(() => this.#announceAll()),
      operators.onChange(change => {
        const { reattributed, isOperatorPart, tieKeys, detailKeys, workload } =
          change;
        if (reattributed) this.#compareSoon(reattributed);
        if (isOperatorPart) this.#announceAll();
        if (tieKeys) this.#announceOperators();
        for (const key of tieKeys ?? detailKeys ?? [])
          this.#announceEntities(this.#byKey.get(key));
        if (workload)
          this.#announceEntities(subscriptions.concernedBy(workload));
      }),
      workloads.onChange(({ objects, entityRefs }) => {
        this.#announceEntities(entityRefs);
        if (objects.some(object => this.#shown.has(objectKey(object))))
          this.#announceAll();
      }),
      replicaSets?.subscribe(({ cluster, after }) => {
        if (!after?.owner) return;
        const owner = { ...after.owner, cluster, namespace: after.namespace };
        if (this.#shown.has(objectKey(owner))) this.#announceOperators();
      }),
    ];
    return () => stops.forEach(stop => stop?.());
  }

  /** Any new workload might run a CRD. Nearly none does, and then no page should refetch. */
  #compareSoon(name: string): void {
    const hasReaders =
      this.#entities.size > 0 || performance.now() < this.#operatorsUntil;
    if (!hasReaders) this.#compared.delete(name);
    if (!hasReaders || this.#comparing.has(name)) return;
    this.#comparing.add(name);
    setTimeout(() => {
      this.#comparing.delete(name);
      const crds = this.parts.operators.cluster(name)?.crds();
      if (isDeepStrictEqual(crds, this.#compared.get(name))) return;
      this.#compared.set(name, crds);
      this.#announceAll();
    }, COMPARE_MS).unref();
  }

  #announceAll(): void {
    this.#announceEntities(this.#entities.keys());
    this.#announceOperators();
  }

  #announceEntities(refs: Iterable<string>): void {
    for (const ref of refs) {
      if (this.#entities.has(ref))
        this.parts.publisher.announce(entityChannel(ref), 'resources.updated');
    }
  }

  #announceOperators(): void {
    if (performance.now() < this.#operatorsUntil)
      this.parts.publisher.announce(OPERATORS_CHANNEL, 'operators.updated');
  }

  #tick(): void {
    const now = performance.now();
    for (const [ref, { until }] of this.#entities) {
      if (until <= now) this.#forget(ref);
    }
    if (this.#operatorsUntil <= now) this.#shown.clear();
    this.#announceOperators();
  }

  #forget(entityRef: string): void {
    for (const key of this.#entities.get(entityRef)?.keys ?? [])
      this.#byKey.delete(key, entityRef);
    this.#entities.delete(entityRef);
  }
}
