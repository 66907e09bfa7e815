import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { KindSpec, KubeObject, StringMap } from '@capstan-gitops/core';
import type { ClusterSupplier } from '../clusters/types';

/**
 * An object was added (no `before`), changed, or removed (no `after`).
 *
 * @public
 */
export interface MirrorChange<T> {
  cluster: string;
  before?: T;
  after?: T;
  /**
   * Set when the object is dropped because its cluster is no longer supplied.
   * That is no evidence that the object is gone.
   */
  forgotten?: boolean;
}

/**
 * One kind, across all clusters. Objects stay while their source is stale or
 * forbidden, and leave only on a watch event or a complete list.
 *
 * @public
 */
export interface MirroredKind<T extends KubeObject> {
  readonly spec: KindSpec<T>;
  get(cluster: string, namespace: string, name: string): T | undefined;
  has(cluster: string, namespace: string, name: string): boolean;
  /** The namespaces that hold an object. Cluster-scoped objects are in `''`. */
  namespaces(cluster: string): Iterable<string>;
  /** The names in one namespace. Like `has` and `namespaces`, it decodes no object. */
  names(cluster: string, namespace: string): Iterable<string>;
  /** All objects, or those of one cluster, or of one namespace in it. */
  entries(
    cluster?: string,
    namespace?: string,
  ): Iterable<{ cluster: string; object: T }>;
  /**
   * Calls the listener for each object held now, then for each change of the
   * kept fields. Returns the function that unsubscribes.
   */
  subscribe(listener: (change: MirrorChange<T>) => void): () => void;
  sources(): SourceState[];
  /** The source that covers a namespace of a cluster, if any does. */
  sourceOf(cluster: string, namespace: string): SourceState | undefined;
}

/**
 * One kind in one cluster, watched for as long as it is needed.
 *
 * @public
 */
export interface StoppableKind<T extends KubeObject> extends MirroredKind<T> {
  /** Ends the watch. Listeners hear each object that was held as `forgotten`. */
  stop(): void;
}

/**
 * The metadata of a CustomResourceDefinition. Its name is `plural.group`.
 *
 * @public
 */
export interface Crd extends KubeObject {
  labels: StringMap;
  /** The uids of its owners. */
  owners?: string[];
  generation?: number;
  /** Kept so that a change of status, such as being established, is an event. */
  resourceVersion?: string;
}

/** @public */
export interface MirroredCluster {
  name: string;
  /** The namespaces that the watches are limited to, if any. */
  namespaces?: string[];
}

/**
 * What has happened to one source since its watch began.
 *
 * @public
 */
export interface SourceTally {
  cluster: string;
  group: string;
  kind: string;
  /** Objects read in lists, the one under way included. */
  listed: number;
  /** Complete lists after the first. */
  relists: number;
  /** Versions of objects that could not be read. */
  unreadable: number;
}

/**
 * A list that took the place of a watch whose position the server had lost. It
 * shows what is there now, and nothing that came and went before it.
 *
 * @public
 */
export interface Relist extends Pick<
  SourceState,
  'cluster' | 'group' | 'kind' | 'namespace'
> {
  /** When the source was last known to be current, in milliseconds. */
  currentAt: number;
  startedAt: number;
}

/**
 * A single call to a cluster's API server.
 *
 * @public
 */
export interface ClusterRequest {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** Starts with a slash; segments are already encoded. */
  path: string;
  /** Sent as JSON, unless the method is GET. */
  body?: unknown;
  /** How a PATCH is read: as a JSON merge patch (the default), or a server-side apply. */
  patch?: 'merge' | 'apply';
}

/**
 * A GET whose answer may be long, or stay open.
 *
 * @public
 */
export interface StreamRequest {
  /** Starts with a slash; segments are already encoded. */
  path: string;
  /** Ends the request. Abort it unless the answer is read to its end. */
  signal: AbortSignal;
  /** How long the answer may go without a chunk being read. */
  silenceMs: number;
}

/** @public */
export interface ClusterStream {
  status: number;
  /** With status 200. The cluster is read only as fast as these are taken. */
  chunks?: AsyncIterable<Buffer>;
  /** With any other status: the server's error, if it is JSON. */
  body?: unknown;
}

/**
 * The only code that watches clusters. There is one per backend process.
 *
 * @public
 */
export interface MirrorService {
  /**
   * Starts watching a kind in every cluster, without waiting for any. Callers
   * that pass the same spec object share one store. Other specs have their own
   * stores, and share one list and watch if they make the same requests.
   */
  watch<T extends KubeObject>(spec: KindSpec<T>): MirroredKind<T>;
  /**
   * Starts a watch that is the caller's alone, for a kind that is learnt or
   * needed at run time. It ends by itself when the cluster is no longer supplied.
   */
  watchIn<T extends KubeObject>(
    cluster: string,
    spec: KindSpec<T>,
  ): StoppableKind<T>;
  /**
   * Which CRDs each cluster has. It is allowed to fail, so it is not among
   * `sources()`, and a cluster that is limited to namespaces has no source.
   */
  crds(): MirroredKind<Crd>;
  clusters(): MirroredCluster[];
  /** The address last used for a cluster. It may hold a password, so never show it. */
  urlOf(cluster: string): string | undefined;
  /** Why clusters may be missing: one message per failing supplier. */
  supplierErrors(): string[];
  /** The state of every watch that a feature asked for, unless an optional right is withheld. */
  sources(): SourceState[];
  tallies(): SourceTally[];
  /**
   * Calls the listener when a source appears, goes, or changes its state or
   * reason. The objects of a list are delivered before its source turns live.
   */
  onSourcesChange(listener: () => void): () => void;
  /** Calls the listener after a relist's objects are delivered. Its source may have stayed live. */
  onRelist(listener: (relist: Relist) => void): () => void;
  /**
   * Until the function that it returns is called, kinds that are not `listFirst` are
   * listed only in the pauses of other work. It is for the filling of an empty catalog.
   */
  giveWay(): () => void;
  /** While it is set, other work that can wait should do so. */
  readonly isGivingWay: boolean;
  addClusterSupplier(supplier: ClusterSupplier): void;
  /** Resolves with any HTTP status; rejects when the cluster gives no answer. */
  request(
    cluster: string,
    request: ClusterRequest,
  ): Promise<{ status: number; body: unknown }>;
  /** Like `request`, for an answer such as a log. The caller bounds its size and duration. */
  stream(cluster: string, request: StreamRequest): Promise<ClusterStream>;
}
