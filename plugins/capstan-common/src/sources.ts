/**
 * How far a read of one kind from one cluster can be trusted.
 *
 * @public
 */
export type SourceCondition = 'live' | 'stale' | 'forbidden' | 'not-installed';

/**
 * The state of one watch: a kind in a cluster, or in one namespace of it.
 *
 * @public
 */
export interface SourceState {
  cluster: string;
  kind: string;
  /** The API group; empty for the core group. */
  group: string;
  /** Set when the cluster is watched namespace by namespace. */
  namespace?: string;
  state: SourceCondition;
  /** ISO time. When `stale` or `forbidden`: the last moment the data was known to be current. */
  since: string;
  /** Why the source is not `live`, in words for a person. */
  reason?: string;
  /** Whether a complete list has been read since the backend started. */
  listed: boolean;
  /** True until the first attempt to read has succeeded or failed. */
  connecting: boolean;
  /** How many objects are held. */
  objects: number;
}

/**
 * Whether what is held from a source is the present truth. A kind that is not
 * installed is known to have no objects.
 *
 * @public
 */
export function isCurrent(source: SourceState): boolean {
  return source.state === 'live' || source.state === 'not-installed';
}

/** @public */
export interface ClusterStatus {
  name: string;
  environment?: string;
  /** The namespaces that the watches are limited to, if any. */
  namespaces?: string[];
  sources: SourceState[];
}

/**
 * The answer of `GET /clusters`.
 *
 * @public
 */
export interface ClustersResponse {
  clusters: ClusterStatus[];
  /** Why clusters may be missing from the list, such as an unreadable kubeconfig. */
  errors: string[];
}

/**
 * Set on what cannot be read now. The values beside it are the last known.
 *
 * @public
 */
export interface Staleness {
  since: string;
  reason: string;
}

/**
 * Since when and why the first source that is not current has been so.
 *
 * @public
 */
export function stalenessOf(sources: SourceState[]): Staleness | undefined {
  const failing = sources.find(source => !isCurrent(source));
  return (
    failing && { since: failing.since, reason: failing.reason ?? failing.state }
  );
}
