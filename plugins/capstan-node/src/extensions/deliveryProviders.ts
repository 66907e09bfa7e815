import { createExtensionPoint } from '@backstage/backend-plugin-api';
import type {
  DeliveryStatus,
  ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  DeliveryFailure,
  KubeObject,
  Stoppage,
  SyncHistory,
} from '@capstan-gitops/core';
import type { DeliverySources } from './deliverySources';
import type {
  ClusterObject,
  ObjectReader,
  Provider,
  ProviderKind,
  ProviderWorkload,
} from './provider';

/**
 * An object that delivers workloads. Actions need its version.
 *
 * @public
 */
export interface DeliveringObject extends KubeObject {
  resourceVersion?: string;
}

/**
 * The object that delivers a workload, and how that is going.
 *
 * @public
 */
export interface DeliveryReading<
  T extends DeliveringObject,
> extends ClusterObject<T> {
  kind: ProviderKind<T>;
  status: DeliveryStatus;
  /** Why this workload is not delivered. Leave out trouble that concerns only others. */
  failure?: DeliveryFailure;
  /**
   * Set it if the object does not list the workload, which may then only look like its own.
   * A provider that is sure of the workload wins over this one.
   */
  isTentative?: boolean;
  /**
   * The objects whose failure the workload's team is notified of, once for each object.
   * Default: the delivering object, while there is a `failure`.
   */
  stoppages?: Stoppage[];
  /** More fields for the placement, for clients that know the provider. They cannot replace Capstan's. */
  extraFields?: Record<string, unknown>;
}

/**
 * A folder in Git that a provider follows and fails to deliver.
 *
 * @public
 */
export interface FolderFailure {
  /** As in a deployed source: `github.com/shop/gitops`. */
  repository: string;
  path: string;
  /** A branch, a tag, a commit or `HEAD`. */
  revision: string;
  /** Whether the files in its subfolders are delivered too. */
  isRecursive: boolean;
  /** A whole sentence that names the failing object. */
  message: string;
}

/**
 * An object that is about to be removed from Git.
 *
 * @public
 */
export interface LeavingObject extends Omit<Required<ObjectRef>, 'cluster'> {
  labels: Record<string, string>;
  annotations: Record<string, string>;
}

/**
 * A folder in Git that a provider follows, and what it does with objects that leave it.
 *
 * @public
 */
export interface FolderPruning extends Omit<FolderFailure, 'message'> {
  /** Names the delivering object, such as "Argo CD's Application shop". */
  subject: string;
  /** Whether it lists any of the objects as its own. */
  holdsAny: boolean;
  pruning: 'automatic' | 'manual' | 'never';
  /** A sentence that says why it is not automatic. */
  reason?: string;
  /** Whether it stops, and prunes nothing, once the folder gives no object. */
  refusesEmpty: boolean;
  /** Where it puts an object that names no namespace. */
  namespace?: string;
}

/**
 * The metadata of the object that delivers a workload.
 *
 * @public
 */
export interface InheritedMetadata {
  object: ObjectRef;
  annotations: Record<string, string>;
  labels: Record<string, string>;
  /**
   * Set it if another team could have made the object, to a sentence that says how to
   * show that none did. The workload then inherits nothing, and has that problem.
   */
  unverified?: string;
  /** As in a `DeliveryReading`. */
  isTentative?: boolean;
  /** Set it if the object delivers unrelated services. Adoption then neither groups nor names by it. */
  isCatchAll?: boolean;
  /**
   * A Helm release's name that the tool made up, such as `shop-cart` for the object
   * `cart`. Adoption reads the object's name in its place.
   */
  generatedRelease?: string;
}

/**
 * Says what put a workload in its cluster, and from which source and revision.
 *
 * @public
 */
export interface DeliveryProvider<
  T extends DeliveringObject = DeliveringObject,
> extends Provider<T> {
  /**
   * Must be pure. It gives nothing for a workload that is not this provider's, and
   * `unmatched`, a sentence to show, for one that names an object which is not found.
   */
  read(
    workload: ProviderWorkload,
    objects: ObjectReader,
  ): DeliveryReading<T> | { unmatched: string } | undefined;
  /**
   * Lets a workload inherit the annotations and labels of the object that delivers it.
   * Must be pure, and read that object last. If it later seeks the same object in
   * vain, as in an outage, the catalog keeps what the workload had inherited.
   */
  inherit?(
    workload: ProviderWorkload,
    objects: Pick<ObjectReader, 'get' | 'find'>,
  ): InheritedMetadata | undefined;
  /** The kinds that `inherit` reads. The catalog watches, and waits for, only these. Default: `kinds`. */
  inheritsFrom?: ProviderKind[];
  /**
   * Names the object that these labels say has delivered their holder. A custom resource
   * is linked to the workloads in its namespace that have the same mark. Must be pure.
   */
  markOf?(labels: Record<string, string>): string | undefined;
  /**
   * Lets Capstan tell which revision changed a workload's pod template, by the time of
   * the write. `object` is the one that `read` gave, from `cluster`. Must be pure.
   */
  syncs?(
    object: T,
    workload: ProviderWorkload,
    context: { cluster: string; objects: ObjectReader },
  ): SyncHistory;
  /** Lets a form say why what it commits is not deployed. Must be pure. */
  failures?(
    list: <O extends KubeObject>(kind: ProviderKind<O>) => ClusterObject<O>[],
  ): FolderFailure[];
  /** Lets a form say whether what it removes from Git will leave the cluster. Must be pure. */
  prunings?(
    list: <O extends KubeObject>(kind: ProviderKind<O>) => ClusterObject<O>[],
    objects: LeavingObject[],
  ): FolderPruning[];
  /** Without it, the provider's workloads cannot be promoted or rolled back. */
  sources?: DeliverySources<T>;
}

/** @public */
export interface CapstanDeliveryProvidersExtensionPoint {
  /** Throws if the id is taken. */
  addDeliveryProvider<T extends DeliveringObject>(
    provider: DeliveryProvider<T>,
  ): void;
}

/**
 * Lets a module of the `capstan` plugin add a tool that delivers workloads.
 *
 * @public
 */
export const capstanDeliveryProvidersExtensionPoint =
  createExtensionPoint<CapstanDeliveryProvidersExtensionPoint>({
    id: 'capstan.delivery-providers',
  });
