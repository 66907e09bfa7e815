import type { Gap } from './gaps';
import type { ObjectRef } from './problems';
import type { Staleness } from './sources';
import type { Health } from './health';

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
 * All that a caller learns of instances whose trees only their owners may see.
 * There is one for each entity, environment and team.
 *
 * @public
 */
export interface WithheldInfrastructure extends Pick<
  InfrastructureTree,
  'environment' | 'dependency'
> {
  /** The ref of the team to ask. Absent if none is known. */
  owner?: string;
  /** Why it is withheld and whom to ask, ready to show. */
  reason: string;
  /** Set if it is known to fail. Its absence does not mean that it is healthy. */
  isFailing?: true;
  /** ISO time since which it fails, if the cluster tells. */
  since?: string;
}

/**
 * The answer of `GET /entities/:kind/:namespace/:name/infrastructure`. It is a 403,
 * whose message says whom to ask, if the entity has instances of its own and the
 * caller may see no tree. Its changes are signalled by `infrastructure.updated`.
 *
 * @public
 */
export interface InfrastructureResponse {
  entityRef: string;
  /**
   * Those that fail come first. A root with the `absence` `unread` is an instance that
   * only the catalog remembers. Its `provider`, `title` and `definition` may be empty.
   */
  trees: InfrastructureTree[];
  /** Those that fail come first. */
  withheld: WithheldInfrastructure[];
  /** Why there may be more, or why the trees may be old. */
  gaps: Gap[];
}

/**
 * An instance that is not ready, which an entity has or depends on. Of an instance
 * that is withheld, it tells only a failure, and has `owner` in place of `cause`.
 *
 * @public
 */
export interface InfrastructureTrouble extends Pick<
  InfrastructureTree,
  'environment' | 'dependency' | 'stale'
> {
  health: Exclude<Health, 'healthy'>;
  /** ISO time. Absent if the cluster does not tell. */
  since?: string;
  /** The root of its tree. */
  instance?: Required<ObjectRef>;
  /** The gravest. */
  cause?: InfrastructureCause;
  /** The ref of the team to ask. */
  owner?: string;
}

/**
 * The query of `GET /entities/:kind/:namespace/:name/infrastructure/events`: a node without
 * an `absence`, in one of the trees that the caller gets for that entity. Any other is a 404.
 *
 * @public
 */
export type InfrastructureEventsQuery = Required<ObjectRef>;

/** @public */
export interface InfrastructureEvent {
  type: 'normal' | 'warning';
  reason: string;
  /** It is tenant input. */
  message: string;
  count: number;
  /** ISO times. */
  firstAt: string;
  lastAt: string;
}

/**
 * The Events of one node. They are read when asked for, and no signal tells of new ones.
 *
 * @public
 */
export interface InfrastructureEventsResponse {
  /** Newest first, and at most 50. Absent if they cannot be read, and `gaps` then says why. */
  events?: InfrastructureEvent[];
  gaps: Gap[];
}

/**
 * A node, and then all below it.
 *
 * @public
 */
export function nodesOf(node: InfrastructureNode): InfrastructureNode[] {
  return [node, ...node.children.flatMap(nodesOf)];
}
