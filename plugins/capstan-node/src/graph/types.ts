import type {
  ObjectRef,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  ComponentIndex,
  Controller,
  Declared,
  IndexedWorkload,
  KindSpec,
  KubeObject,
  Owned,
  Workload,
  WorkloadKind,
  WorkloadSpec,
} from '@capstan-gitops/core';
import type { MirroredKind, StoppableKind } from '../mirror/types';

/**
 * The workloads and Namespaces that changed in one turn of the event loop.
 *
 * @public
 */
export interface GraphChange {
  objects: ObjectRef[];
  /** The components whose claims changed. */
  entityRefs: Set<string>;
  /** Whether any annotation, label or selector changed. */
  declarations: boolean;
}

/** @public */
export interface MirroredWorkloads extends MirroredKind<Workload> {
  readonly spec: WorkloadSpec;
}

/**
 * A mirrored kind whose objects can be looked up by their owner.
 *
 * @public
 */
export interface OwnedObjects<T extends Owned> {
  readonly mirrored: MirroredKind<T>;
  ownedBy(cluster: string, owner: Pick<KubeObject, 'namespace' | 'uid'>): T[];
}

/**
 * The one index of what the mirror holds: objects by group and kind, their
 * owners, and the component of each. All plugins of a process share it.
 *
 * @public
 */
export interface GraphService {
  /** What each workload's annotations say, and the components that they ask for. */
  readonly components: ComponentIndex;
  /** Absent while `capstan.workloads.enabled` is false. */
  readonly namespaces?: MirroredKind<Declared>;

  /** Call it while the backend starts. Throws if the group and kind are there already. */
  addWorkloadKind(kind: WorkloadKind): void;
  /** Complete once the backend has started. */
  workloadKinds(): readonly MirroredWorkloads[];
  /** Calls the listener with each kind of workload, now and when one is added. */
  onWorkloadKind(listener: (kind: MirroredWorkloads) => void): void;
  /** The ref by which the graph knows an object. Nothing if its kind is not watched. */
  refTo(object: Required<ObjectRef>): ObjectRef | undefined;

  workload(object: ObjectRef): Workload | undefined;
  /** Those of all clusters, of one cluster, or of one namespace. */
  workloads(cluster?: string, namespace?: string): Iterable<IndexedWorkload>;
  /** The state of every watch of a kind of workload. */
  sources(): SourceState[];
  /** The watch that covers a workload, a Namespace or an owned object. */
  sourceOf(object: ObjectRef): SourceState | undefined;
  /** Returns the function that unsubscribes. */
  onChange(listener: (change: GraphChange) => void): () => void;

  /** Watches a kind that others own, such as ReplicaSets. Callers of one spec share the index. */
  watchOwned<T extends Owned>(spec: KindSpec<T>): OwnedObjects<T>;
  /** The same in one cluster, until it is stopped, and without lookup by owner. */
  watchOwnedIn<T extends Owned>(
    cluster: string,
    spec: KindSpec<T>,
  ): StoppableKind<T>;
  /** An object of a kind that is watched as owned. */
  owned(object: ObjectRef): Owned | undefined;
  /** The workload or owned object that an owner reference names, if it still exists. */
  resolveOwner(
    place: Pick<ObjectRef, 'cluster' | 'namespace'>,
    owner: Controller,
  ): ObjectRef | undefined;
}
