import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { OperatorIndexService } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  componentOfKey,
  objectKey,
  rememberUses,
  SetMap,
  stableJson,
  type ComponentIndex,
  type CrdUse,
} from '@capstan-gitops/core';
import type { Bearing } from '../removal/ClusterLosses';
import type { Losses, OpenLosses } from '../removal/Losses';
import type { StoredMap } from '../store/StoredMap';

const keyOf = (entityRef: string, use: CrdUse) =>
  `${entityRef} ${stableJson(use)}`;

/** Which CRDs each component has instances of: as the mirror shows where it can, and else as stored. */
export class KnownUses {
  readonly #dirty: Set<string>;
  readonly #changedWorkloads = new Map<string, ObjectRef>();
  /** Components that must be looked at again when a source recovers or a CRD goes. */
  readonly #doubtful = new Set<string>();
  readonly #keysByRef = new Map<string, string[]>();
  readonly #refsByKey = new SetMap<string>();
  /** Until there is an instance, components cost nothing here. */
  #isLinking = false;
  /** Components that keep a use only for now. */
  readonly #lapsing = new Set<string>();
  readonly #losses: Losses;

  constructor(
    private readonly fleet: OperatorIndexService,
    private readonly components: ComponentIndex,
    private readonly stored: StoredMap<CrdUse[]>,
    removal: { open: OpenLosses; onDue(): void },
  ) {
    this.#dirty = new Set(stored.values.keys());
    this.#losses = removal.open('uses', {
      bearingsIn: cluster => this.#bearingsIn(cluster),
      onDue: () => {
        for (const ref of this.#lapsing) this.#dirty.add(ref);
        if (this.#lapsing.size > 0) removal.onDue();
      },
    });
  }

  get(entityRef: string): CrdUse[] {
    return this.stored.values.get(entityRef) ?? [];
  }

  refs(): Iterable<string> {
    return this.stored.values.keys();
  }

  markComponent(entityRef: string): void {
    if (this.#isLinking || this.stored.values.has(entityRef))
      this.#dirty.add(entityRef);
  }

  markWorkload(object: ObjectRef): void {
    if (this.#isLinking) this.#changedWorkloads.set(objectKey(object), object);
  }

  markKeys(keys: string[]): void {
    for (const key of keys) {
      const named = componentOfKey(key);
      if (named) this.#dirty.add(named);
      for (const ref of this.#refsByKey.get(key)) this.#dirty.add(ref);
    }
  }

  markDoubtful(): void {
    for (const ref of this.#doubtful) this.#dirty.add(ref);
  }

  /** Calls `touch` for each component whose uses changed. */
  update(touch: (entityRef: string) => void): void {
    const { fleet, components } = this;
    if (!this.#isLinking && fleet.instances.size > 0) {
      this.#isLinking = true;
      const named = fleet.instances.namedComponents();
      for (const ref of [...components.entityRefs(), ...named])
        this.#dirty.add(ref);
    }
    for (const object of this.#changedWorkloads.values()) {
      const ref = components.claimBy(object)?.entityRef;
      if (ref) this.#dirty.add(ref);
    }
    this.#changedWorkloads.clear();
    for (const ref of this.#dirty) {
      this.#dirty.delete(ref);
      const uses = this.#usesOf(ref);
      if (this.stored.set(ref, uses.length > 0 ? uses : undefined)) touch(ref);
    }
  }

  #usesOf(ref: string): CrdUse[] {
    const { fleet, components } = this;
    const workloads = components
      .claimsOn(ref)
      .flatMap(({ object, requested, guest }) =>
        guest
          ? []
          : fleet.workloads([object]).map(it => ({ ...it, requested })),
      );
    for (const key of this.#keysByRef.get(ref) ?? [])
      this.#refsByKey.delete(key, ref);
    this.#keysByRef.delete(ref);
    if (workloads.length > 0) {
      const keys = fleet.instances.keysOf(ref, workloads);
      this.#keysByRef.set(ref, keys);
      for (const key of keys) this.#refsByKey.add(key, ref);
    }

    this.#doubtful.delete(ref);
    const ties = fleet.instances.tiesOf(ref, workloads);
    const isCertain = (use: CrdUse) => {
      const answer = fleet.isCertain(use);
      if (!answer) this.#doubtful.add(ref);
      return answer;
    };
    const stored = new Set(this.get(ref).map(use => keyOf(ref, use)));
    const found = new Set<string>();
    for (const use of rememberUses(ties, [], isCertain)) {
      const key = keyOf(ref, use);
      found.add(key);
      this.#losses.find(use.cluster, key, !stored.has(key));
    }
    this.#lapsing.delete(ref);
    return rememberUses(
      ties,
      this.get(ref),
      use =>
        isCertain(use) &&
        (found.has(keyOf(ref, use)) || this.#hasLapsed(ref, use)),
    );
  }

  #hasLapsed(ref: string, use: CrdUse): boolean {
    const key = keyOf(ref, use);
    const isDue = this.#losses.miss(use.cluster, key);
    if (isDue) this.#losses.forget(use.cluster, key);
    else this.#lapsing.add(ref);
    return isDue;
  }

  *#bearingsIn(cluster: string): Iterable<Bearing> {
    for (const [entityRef, uses] of this.stored.values) {
      for (const use of uses.filter(it => it.cluster === cluster)) {
        const key = keyOf(entityRef, use);
        yield { key, entityRef, role: 'detail' };
      }
    }
  }
}
