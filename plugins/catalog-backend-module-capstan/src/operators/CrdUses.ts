import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  EntitySourceContext,
  LastKnownStore,
  OperatorIndexService,
  StoredMap,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  componentOfKey,
  objectKey,
  rememberUses,
  SetMap,
  stableJson,
  type CrdUse,
} from '@capstan-gitops/core';

const keyOf = (entityRef: string, use: CrdUse) =>
  `${entityRef} ${stableJson(use)}`;

/** Which CRDs each component has instances of: as the mirror shows where it can, and else as stored. */
export class CrdUses {
  readonly #dirty: Set<string>;
  readonly #changedWorkloads = new Map<string, ObjectRef>();
  /** Components that must be looked at again when a source recovers or a CRD goes. */
  readonly #uncertain = new Set<string>();
  readonly #keysByRef = new Map<string, string[]>();
  readonly #refsByKey = new SetMap<string>();
  /** False until there is an instance, so that until then components cost nothing here. */
  #isLinking = false;
  /** Components with a use that has gone, and is kept for its grace. */
  readonly #inGrace = new Set<string>();
  readonly #store: LastKnownStore<CrdUse[]>;

  constructor(
    private readonly operators: OperatorIndexService,
    private readonly context: EntitySourceContext,
    private readonly stored: StoredMap<CrdUse[]>,
    onDue: () => void,
  ) {
    this.#dirty = new Set(stored.values.keys());
    this.#store = context.lastKnown(stored, {
      dependentsOf: (uses, cluster, entityRef) =>
        uses
          .filter(use => use.cluster === cluster)
          .map(use => ({
            entityRef,
            role: 'detail',
            key: keyOf(entityRef, use),
          })),
      onDetailDue: () => {
        for (const ref of this.#inGrace) this.#dirty.add(ref);
        onDue();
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

  markUncertain(): void {
    for (const ref of this.#uncertain) this.#dirty.add(ref);
  }

  /** Calls `touch` for each component whose uses changed. */
  update(touch: (entityRef: string) => void): void {
    const { operators } = this;
    const components = this.context.components.index;
    if (!this.#isLinking && operators.instances.size > 0) {
      this.#isLinking = true;
      const named = operators.instances.namedComponents();
      for (const ref of [...components.entityRefs(), ...named])
        this.#dirty.add(ref);
    }
    for (const object of this.#changedWorkloads.values()) {
      const ref = components.entityRefOf(object);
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
    const { operators } = this;
    const components = this.context.components.index;
    const workloads = components
      .claimsOn(ref)
      .flatMap(({ object, requested, guest }) =>
        guest
          ? []
          : operators.workloads([object]).map(it => ({ ...it, requested })),
      );
    for (const key of this.#keysByRef.get(ref) ?? [])
      this.#refsByKey.delete(key, ref);
    this.#keysByRef.delete(ref);
    if (workloads.length > 0) {
      const keys = operators.instances.keysOf(ref, workloads);
      this.#keysByRef.set(ref, keys);
      for (const key of keys) this.#refsByKey.add(key, ref);
    }

    this.#uncertain.delete(ref);
    const ties = operators.instances.linkedTo(ref, workloads);
    const isCertain = (use: CrdUse) => {
      const answer = operators.isCertain(use);
      if (!answer) this.#uncertain.add(ref);
      return answer;
    };
    const stored = new Set(this.get(ref).map(use => keyOf(ref, use)));
    const found = new Set<string>();
    for (const use of rememberUses(ties, [], isCertain)) {
      const key = keyOf(ref, use);
      found.add(key);
      this.#store.markDetailPresent(use.cluster, key, !stored.has(key));
    }
    this.#inGrace.delete(ref);
    return rememberUses(
      ties,
      this.get(ref),
      use =>
        isCertain(use) &&
        (found.has(keyOf(ref, use)) || this.#isGone(ref, use)),
    );
  }

  #isGone(ref: string, use: CrdUse): boolean {
    const isKept = this.#store.keepsDetail(use.cluster, keyOf(ref, use));
    if (isKept) this.#inGrace.add(ref);
    return !isKept;
  }
}
