import type {
  ActionOffer,
  ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  KindSpec,
  KubeObject,
  Owned,
  ReplicaSet,
  WorkloadStatus,
} from '@capstan-gitops/core';
import type { MergePatch, ObjectClient } from './objectClient';

/**
 * A kind that a provider reads. Capstan watches it in every cluster.
 *
 * @public
 */
export interface ProviderKind<
  T extends KubeObject = KubeObject,
> extends KindSpec<T> {
  /** The keys under which `ObjectReader.find` gives an object. */
  keysOf?(object: T, cluster: string): string[];
  /** Set it to use `ObjectReader.ownedBy`. */
  owned?: boolean;
}

/**
 * An object, and the cluster that holds it.
 *
 * @public
 */
export interface ClusterObject<T> {
  cluster: string;
  object: T;
}

/**
 * Names a workload within a namespace. `group` is empty for the core group.
 *
 * @public
 */
export type WorkloadName = Pick<Required<ObjectRef>, 'group' | 'kind' | 'name'>;

/**
 * A workload as a provider sees it. Its labels and annotations are tenant input.
 *
 * @public
 */
export interface ProviderWorkload extends Required<ObjectRef> {
  uid: string;
  labels: Record<string, string>;
  /** Only those that Capstan itself reads. */
  annotations: Record<string, string>;
  status: WorkloadStatus;
  /** What its controlling owner reference names. */
  controller?: WorkloadName & { uid: string };
  /** When a manager of its pod template last wrote to it, in milliseconds but to the second. */
  templateWrittenAt?: number;
}

/**
 * Reads the mirror for one placement. Capstan notes each read, so that it can
 * signal the page when the answer changes, and show a gap if a source is not live.
 *
 * @public
 */
export interface ObjectReader {
  get<T extends KubeObject>(
    kind: ProviderKind<T>,
    ref: Pick<ObjectRef, 'cluster' | 'namespace' | 'name'>,
  ): T | undefined;
  /** The objects of all clusters for which the kind's `keysOf` gives the key. */
  find<T extends KubeObject>(
    kind: ProviderKind<T>,
    key: string,
  ): ClusterObject<T>[];
  /** The objects in the placement's namespace whose `owner` has this uid. */
  ownedBy<T extends Owned>(kind: ProviderKind<T>, owner: { uid: string }): T[];
  /** Another workload in the placement's namespace. */
  workload(name: WorkloadName): ProviderWorkload | undefined;
  /** A workload's ReplicaSets, or nothing while they have not been listed. */
  replicaSetsOf(workload: { uid: string }): ReplicaSet[] | undefined;
}

/**
 * A rule of a Kubernetes Role.
 *
 * @public
 */
export interface RbacRule {
  apiGroups: string[];
  resources: string[];
  verbs: string[];
}

/**
 * The object that an action changes, and the placement on which it is offered.
 *
 * @public
 */
export interface ActionTarget<T> extends ClusterObject<T> {
  workload: ProviderWorkload;
  objects: ObjectReader;
}

/**
 * An action that the caller has the right to take.
 *
 * @public
 */
export interface ActionCall<
  T,
  Name extends string = string,
> extends ActionTarget<T> {
  action: Name;
  /** A user's entity ref, or a service's subject. */
  caller: string;
  /** The version of the object that the caller saw. */
  resourceVersion: string;
  /**
   * Patches the object, and gives its new version. It fails with a conflict
   * unless the object is still at `resourceVersion` and the action is available.
   */
  patch(patch: MergePatch<T>, subresource?: 'status'): Promise<string>;
  /** Makes the checks of `patch` on a fresh read, and writes nothing. Call it before you change another object. */
  confirm(): Promise<T>;
  /** For the object itself, without those checks. It fails if the object has been replaced. */
  client: ObjectClient<T>;
  /** For another object in the same cluster. Capstan checks no right to it, but audits each patch. */
  clientFor<O extends KubeObject>(
    kind: KindSpec<O>,
    ref: Pick<ObjectRef, 'namespace' | 'name'>,
  ): ObjectClient<O>;
}

/**
 * An object that an action changes. `namespace` is empty for a cluster-scoped
 * one, and `cluster` is the workload's unless it is given.
 *
 * @public
 */
export type AffectedObject = Omit<Required<ObjectRef>, 'cluster'> & {
  cluster?: string;
};

/** @public */
export interface AvailableActions<Name extends string = string> {
  /** In the order to show them. */
  offers: ActionOffer<Name>[];
  /** Why actions that a person would look for are not offered. */
  obstacles?: { action: Name; reason: string }[];
}

/**
 * What people can do to a provider's objects. Capstan checks the
 * configuration and the caller's rights, and writes the audit record.
 *
 * @public
 */
export interface ProviderActions<T, Name extends string = string> {
  names: readonly Name[];
  /** The rights that `run` needs. */
  rules: RbacRule[];
  /** The file that grants them, which is named when a cluster refuses. */
  roleFile?: string;
  /** Must be pure. */
  available(target: ActionTarget<T>): AvailableActions<Name>;
  /**
   * The other objects that an action changes. A user must have the right to all of them. If
   * that cannot be told, no user may act: give `unknown`, a sentence that says why and names
   * nothing of another team's. The same holds while what it reads is not live. Must be pure.
   */
  affected?(
    target: ActionTarget<T>,
    action: Name,
  ): AffectedObject[] | { unknown: string };
  /**
   * Replaces the object's `resourceVersion` in offers, for an object that changes too often.
   * It must change with all that a person decides by, or that `affected` takes from the
   * object. At most 128 characters. Must be pure.
   */
  versionOf?(object: T): string;
  /** Gives the object's new version. An error of `@backstage/errors` sets the route's status. */
  run(call: ActionCall<T, Name>): Promise<string>;
}

/**
 * What delivery and rollout providers have in common.
 *
 * @public
 */
export interface Provider<T, Name extends string = string> {
  /** Lower case, such as `argocd`. It is the `provider` in route answers. */
  id: string;
  /** Shown on pages, such as `Argo CD`. */
  title: string;
  /** Every kind that it asks the `ObjectReader` for. */
  kinds?: ProviderKind[];
  /** Names the gap when those kinds cannot be read. Default: `id` and `title`. */
  gap?: { part: string; title: string };
  actions?: ProviderActions<T, Name>;
}
