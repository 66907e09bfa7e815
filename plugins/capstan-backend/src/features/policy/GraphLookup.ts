import {
  isCurrent,
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  GraphService,
  OwnedObjects,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  firstOfEach,
  isRetired,
  matchesSelector,
  objectKey,
  ownedKinds,
  qualifiedKind,
  replicaSetKind,
  type ObjectLookup,
  type ReplicaSet,
  type Requirement,
} from '@capstan-gitops/core';
import { shownAs } from '../../workloads/primaries';
import type { RelatedWorkloads } from './RelatedWorkloads';

/** Answers the result index's questions from the graph. */
export class GraphLookup implements ObjectLookup {
  readonly replicaSets: OwnedObjects<ReplicaSet>;

  constructor(
    private readonly graph: GraphService,
    readonly related: RelatedWorkloads,
  ) {
    this.replicaSets = graph.watchOwned(replicaSetKind);
  }

  kindsNamed(kind: string): ReturnType<ObjectLookup['kindsNamed']> {
    const workloads = this.graph.workloadKinds().map(it => it.spec);
    return [...workloads, replicaSetKind, ...ownedKinds]
      .filter(it => it.kind === kind)
      .map(it => ({ group: it.group, refKind: this.graph.refKindOf(it) }));
  }

  find(object: ObjectRef): ReturnType<ObjectLookup['find']> {
    const { graph, replicaSets } = this;
    const target = graph.targetOf(object);
    if (target) {
      // A primary's results are its target's, as a ReplicaSet's are.
      const { uid } = graph.workload(target)!;
      const owner = { kind: target.kind, name: target.name, uid };
      return { uid: graph.workload(object)!.uid, owner };
    }
    // A Job can be a placement in its own right.
    if (graph.components.claimBy(object)) return graph.workload(object);
    if (
      qualifiedKind(object) !== qualifiedKind(graph.refKindOf(replicaSetKind))
    )
      return graph.owned(object) ?? graph.workload(object);

    const { cluster, namespace, name } = object;
    const set = replicaSets.mirrored.get(cluster, namespace, name);
    if (!set?.owner) return set;
    const { uid, owner } = set;
    if (set.desired > 0) return { uid, owner };
    const siblings = replicaSets.ownedBy(cluster, { ...owner, namespace });
    const ref = graph.resolveOwner(object, owner);
    const wanted = (ref && graph.workload(ref)?.status.replicas?.desired) ?? 0;
    return { uid, owner, isRetired: isRetired(set, siblings, wanted > 0) };
  }

  isKnownAbsent(object: ObjectRef): boolean {
    const source = this.graph.sourceOf(object);
    return source !== undefined && isCurrent(source);
  }

  /** A report's selector names no kind, so it is tried on a workload and on its pods. */
  select(cluster: string, namespace: string, selector: Requirement[]) {
    const found = [...this.graph.workloads(cluster, namespace)]
      .filter(
        ({ object, declaration }) =>
          matchesSelector(selector, declaration.labels) ||
          (!isKind(object, 'Service') &&
            matchesSelector(selector, declaration.podLabels)),
      )
      .map(({ object }) => shownAs(this.graph, object));
    return firstOfEach(found, objectKey);
  }
}
