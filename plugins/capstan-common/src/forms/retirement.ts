import type { ObjectRef } from '../problems';
import type { FormDelivery } from './schema';

/**
 * What becomes of a thing. `orphaned`: it stays, and nothing manages it any
 * more. `observed`: it stays, and was only ever read.
 *
 * @public
 */
export type RetiredFate = 'deleted' | 'orphaned' | 'observed' | 'unknown';

/**
 * An object that a resource has made. It holds no value of its `spec` or `status`.
 *
 * @public
 */
export interface RetiredPart {
  /** Absent for a Katalog's child, which goes wherever it was delivered. */
  cluster?: string;
  kind: string;
  namespace: string;
  /** Empty if it stands for all of a kind that could not be read. */
  name: string;
  /** Set if it stands for something outside the cluster. `fate` is then that thing's. */
  isExternal?: true;
  externalName?: string;
  fate: RetiredFate;
  /** Why the fate is unknown, or what would hold it up. */
  note?: string;
}

/** @public */
export interface RetiredFile {
  path: string;
  /**
   * `removed`: the whole file. `document-removed`: one of its documents. `unlisted`: a
   * kustomization no longer names the file. `added`: a file that keeps delivery going.
   */
  change: 'removed' | 'document-removed' | 'unlisted' | 'added';
  reason?: string;
}

/** @public */
export interface RetiredEntity {
  entityRef: string;
  fate: 'goes' | 'stays' | 'unknown';
  reason?: string;
}

/**
 * Whether a delivering tool removes from its cluster what leaves Git.
 *
 * @public
 */
export interface RetirementPruning {
  /** Such as "Argo CD's Application shop". */
  subject: string;
  pruning: 'automatic' | 'manual' | 'never';
  reason?: string;
}

/**
 * The answer of `GET /v1/retirements/:target/:name?namespace=`.
 *
 * @public
 */
export interface RetirementPlan {
  target: string;
  kind: string;
  name: string;
  namespace: string;
  /** To send to `POST /v1/retirements`. */
  version: string;
  delivery: FormDelivery;
  /** Why it cannot be retired here. */
  refusal?: string;
  /** Set if it is being deleted already, or a pull request retires it. */
  underWay?: { pullRequestUrl?: string };
  /** Empty with direct apply. */
  files: RetiredFile[];
  /** Empty with direct apply, and if no tool is known to deliver it. */
  prunings: RetirementPruning[];
  parts: RetiredPart[];
  entities: RetiredEntity[];
  /** The entities that depend on one of those. */
  dependents: { entityRef: string; on: string }[];
  /** How many more there are, which the caller may not see. */
  hiddenDependents: number;
  /** What could not be found out, so that more may go than is listed. */
  unknowns: string[];
  warnings: string[];
}

/**
 * The body of `POST /v1/retirements`, which also takes `?dryRun=true`.
 *
 * @public
 */
export interface RetirementRequest {
  target: string;
  version: string;
}

/**
 * The 200 answer of `POST /v1/retirements`.
 *
 * @public
 */
export interface RetirementAccepted {
  accepted: true;
  kind: string;
  name: string;
  namespace: string;
  delivery: FormDelivery;
  /** Its `phase` becomes `absent`. */
  pollUrl: string;
  dryRun?: true;
  /** It was gone or on its way already, and nothing was written. */
  repeated?: true;
  path?: string;
  commit?: string;
  pullRequestUrl?: string;
}

/**
 * One thing that keeps an entity in the catalog.
 *
 * @public
 */
export interface EntityAnchor {
  /** A sentence that says what the entity is made from. */
  reason: string;
  objects: ObjectRef[];
  /** What to do so that it no longer does. */
  remedy: string;
}

/**
 * The answer of `GET /entities/:kind/:namespace/:name/origin`.
 *
 * @public
 */
export interface EntityOriginResponse {
  /** Whether Capstan provides the entity, and so puts it back if it is deleted. */
  isProvided: boolean;
  anchors: EntityAnchor[];
}
