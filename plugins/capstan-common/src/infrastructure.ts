import type { Gap } from './gaps';
import type { ObjectRef } from './problems';
import type { Staleness } from './sources';
import type { Health } from './workloads';

/**
 * What an object is in a tree. A `claim`, a `composite` and an `instance` are made
 * from a definition. A `managed` resource stands for something outside the cluster.
 *
 * @public
 */
export type InfrastructureRole =
  'claim' | 'composite' | 'instance' | 'managed' | 'workload' | 'object';

/**
 * One object of a tree. It never holds a value of the object's `spec` or `status`.
 *
 * @public
 */
export interface InfrastructureNode extends Required<ObjectRef> {
  /** Without a version if its kind has not been found. */
  apiVersion: string;
  /** Degraded if anything below it is, unless it is paused. */
  health: Health;
  /** The reason for the health. It is tenant input, and may be empty. */
  message: string;
  children: InfrastructureNode[];
  role: InfrastructureRole;
  /** The controller's own word for its state, such as Creating. */
  phase?: string;
  /** ISO time since which it has had this health, if the cluster tells. */
  since?: string;
  /** Its name in the Composition or ResourceGraphDefinition. */
  partName?: string;
  /** What its provider calls it. That does not prove that it exists. */
  externalName?: string;
  /** Set on the object that made the tree fail or wait. */
  isCause?: true;
  /**
   * Set if the node is only a reference. `missing`: a complete list has no such child of
   * its parent. `unread`: its kind could not be read. Without a name, it stands for the kind.
   */
  absence?: 'missing' | 'unread';
  /** Set if its source is not live. The other fields are then the last known. */
  stale?: Staleness;
  /** Set if it has made Secrets, which are never read or listed. */
  hasSecrets?: true;
  /** Set if children are left out, since the tree is too deep or too large. */
  isTruncated?: true;
}

/**
 * The deepest reason that a tree is not ready.
 *
 * @public
 */
export interface InfrastructureCause {
  object: Required<ObjectRef>;
  role: InfrastructureRole;
  health: Exclude<Health, 'healthy'>;
  /** A few words that name the object, such as "The provider of Bucket logs reports an error". */
  title: string;
  /** The controller's own words. It is tenant input. */
  message: string;
  /** ISO time. Absent if the cluster does not tell. */
  since?: string;
}

/**
 * An instance, with all that it has made.
 *
 * @public
 */
export interface InfrastructureTree extends InfrastructureNode {
  /** The provider's id, such as `crossplane`. */
  provider: string;
  /** The provider's name, ready to show. */
  title: string;
  /** The name of its XRD or ResourceGraphDefinition. */
  definition: string;
  /** The Composition that was chosen for it. */
  composition?: string;
  environment?: string;
  /** Set if it is not the entity's own, but of this entity, on which that depends. */
  dependency?: string;
  /** Gravest first. None while all is healthy. */
  causes: InfrastructureCause[];
}

/**
 * The answer of `GET /entities/:kind/:namespace/:name/infrastructure`.
 *
 * @public
 */
export interface InfrastructureResponse {
  entityRef: string;
  /** Those that fail come first. */
  trees: InfrastructureTree[];
  /** Why there may be more. */
  gaps: Gap[];
}
