import {
  isCurrent,
  type ObjectRef,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  MirroredKind,
  MirrorService,
  OwnedObjects,
  OperatorIndexService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  isRetired,
  matchesSelector,
  ownedKinds,
  replicaSetKind,
  workloadKinds,
  type Owned,
  type ReplicaSet,
  type Requirement,
  type Surroundings,
} from '@capstan-gitops/core';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';
import type { Held } from '../../workloads/labelIndex';
import { Holders } from './Holders';

/** Says what owns what, from the mirror's Pods, Jobs, ReplicaSets and workloads. */
export class Owners implements Surroundings {
  readonly holders: Holders;
  readonly #replicaSets: OwnedObjects<ReplicaSet>;
  readonly #groups: Map<string, string>;
  #byNamespace?: Map<string, Map<string, Held[]>>;

  constructor(
    _mirror: MirrorService,
    private readonly workloads: WorkloadIndex,
    operators: OperatorIndexService,
    private readonly owned: (
      object: ObjectRef,
    ) => MirroredKind<Owned> | undefined,
  ) {
    this.holders = new Holders(workloads, operators, (cluster, namespace) =>
      this.#heldIn(cluster, namespace),
    );
    this.#replicaSets = workloads.graph.watchOwned(replicaSetKind);
    const kinds = [replicaSetKind, ...ownedKinds];
    this.#groups = new Map(
      [...kinds, ...workloadKinds(workloads.settings)].map(it => [
        it.kind,
        it.group,
      ]),
    );
  }

  /** Calls the listener with each ReplicaSet that changes, and with its owner, whose others it may retire. */
  onReplicaSet(listener: (object: ObjectRef) => void): void {
    this.#replicaSets.mirrored.subscribe(({ cluster, before, after }) => {
      const { namespace, name } = (after ?? before)!;
      listener({ cluster, namespace, kind: 'ReplicaSet', name });
      for (const owner of [before?.owner, after?.owner]) {
        if (owner)
          listener({ cluster, namespace, kind: owner.kind, name: owner.name });
      }
    });
  }

  /** To be called when a workload came, went or changed its labels. */
  forgetLabels(): void {
    this.#byNamespace = undefined;
  }

  groupOf(kind: string): string | undefined {
    return this.#groups.get(kind);
  }

  find(object: ObjectRef): ReturnType<Surroundings['find']> {
    const { cluster, namespace, kind, name } = object;
    const workload = this.workloads.workload(object);
    // A Job can be a placement in its own right.
    if (workload && this.workloads.components.claimBy(object)) return workload;
    if (kind !== 'ReplicaSet')
      return this.owned(object)?.get(cluster, namespace, name) ?? workload;

    const set = this.#replicaSets.mirrored.get(cluster, namespace, name);
    if (!set?.owner) return set;
    const { uid, owner } = set;
    const siblings = this.#replicaSets.ownedBy(cluster, { ...set, ...owner });
    const wanted = this.workloads.workload({ ...object, ...owner })?.status
      .replicas;
    const ownerWantsPods = (wanted?.desired ?? 0) > 0;
    return { uid, owner, isRetired: isRetired(set, siblings, ownerWantsPods) };
  }

  holdersOf(object: ObjectRef, uid: string | undefined): ObjectRef[] {
    return this.holders.of(object, uid);
  }

  /** Of a Pod, ReplicaSet or Job. */
  sourceOf(object: ObjectRef): SourceState | undefined {
    const kind =
      object.kind === 'ReplicaSet'
        ? this.#replicaSets.mirrored
        : this.owned(object);
    return kind?.sourceOf(object.cluster, object.namespace);
  }

  isKnownAbsent(object: ObjectRef): boolean {
    const source = this.sourceOf(object);
    return source !== undefined && isCurrent(source);
  }

  /** A report's selector names no kind, so it is tried on a workload and on its pods. */
  select(cluster: string, namespace: string, selector: Requirement[]) {
    return this.#heldIn(cluster, namespace)
      .filter(
        ({ object, workload: { declaration } }) =>
          matchesSelector(selector, declaration.labels) ||
          (object.kind !== 'Service' &&
            matchesSelector(selector, declaration.podLabels)),
      )
      .map(({ object }) => object);
  }

  /** The workloads of a namespace or, given none, of a cluster. */
  #heldIn(cluster: string, namespace: string): Held[] {
    this.#byNamespace ??= new Map(
      Array.from(
        Map.groupBy(this.workloads.all(), it => it.object.cluster),
        ([name, held]) => [name, Map.groupBy(held, it => it.object.namespace)],
      ),
    );
    const namespaces = this.#byNamespace.get(cluster);
    return namespace
      ? (namespaces?.get(namespace) ?? [])
      : [...(namespaces?.values() ?? [])].flat();
  }
}
