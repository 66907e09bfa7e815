/** What the mirror keeps of every object, whatever its kind. */
export interface KubeObject {
  /** Empty for a cluster-scoped object. */
  namespace: string;
  name: string;
  uid: string;
  createdAt: string;
}

/** Declares a kind that a feature needs, and which of its fields to keep. */
export interface KindSpec<T extends KubeObject = KubeObject> {
  kind: string;
  /** Empty for the core group. */
  group: string;
  /** In order of preference. One served version is watched. */
  versions: string[];
  plural: string;
  namespaced: boolean;
  /** Whether a cluster may lack the kind, as with any CRD. */
  optional: boolean;
  /**
   * Has a built-in kind watched only in the clusters that have this CRD, such as the
   * Events of its controller. Elsewhere it counts as not installed.
   */
  onlyWith?: Pick<KindSpec, 'group' | 'versions' | 'plural'>;
  /** Asks the server for metadata alone. */
  metadataOnly?: boolean;
  /** Has the server leave out the objects that do not match. */
  labelSelector?: string;
  fieldSelector?: string;
  /** Lowers the configured size of a list's pages, for large objects. */
  maxPageSize?: number;
  /** Large objects under this key, at any depth, may reach `project` empty. They are never parsed. */
  unreadKey?: string;
  /**
   * Makes a cluster's other kinds wait until this one's first list has ended
   * or failed. It is for the kinds that entities are made from.
   */
  listFirst?: boolean;
  /** Whether the right to read it is optional, so that a 403 is no fault of the cluster. */
  discretionary?: boolean;
  /**
   * Reduces an object, as the server sent it, to plain JSON data. An object
   * for which this gives `undefined` is not kept.
   */
  project(raw: unknown): T | undefined;
  /**
   * Takes the place of `project` when an earlier version of the object is held. It is for
   * a controller that wipes its verdict while it works, and must not be the only way to a result.
   */
  reproject?(raw: unknown, held: T): T | undefined;
  /**
   * Keeps the objects as bytes outside the heap, for a kind that has many.
   * Every read then gives a new copy, so hold names rather than objects, and
   * do not compare objects by identity. `share` is not used.
   */
  offHeap?: boolean;
  /** Swaps parts of the kept copy for equal ones that other objects hold. Default: `shareParts`. */
  share?(kept: T): void;
}

/** The name that `kubectl` and RBAC messages use, such as `deployments.apps`. */
export function kindId(spec: Pick<KindSpec, 'group' | 'plural'>): string {
  return spec.group ? `${spec.plural}.${spec.group}` : spec.plural;
}

/**
 * The usual spec of a namespaced kind. It is optional unless its group has no dot or ends in `.k8s.io`.
 * Spread it, and add `project` and whatever differs.
 */
export const kindNamed = (
  group: string,
  kind: string,
  ...versions: string[]
) => ({
  kind,
  group,
  versions,
  plural: `${kind.toLowerCase()}s`,
  namespaced: true,
  optional: !/^[^.]*$|\.k8s\.io$/.test(group),
});

/** The same, for a cluster-scoped kind. */
export const clusterKindNamed: typeof kindNamed = (...names) => ({
  ...kindNamed(...names),
  namespaced: false,
});
