import type { Gap } from './gaps';
import type { PolicyVerdict } from './policy';
import type { ObjectRef, Problem } from './problems';
import type {
  ArgoApplication,
  Revision,
  RollingUpdate,
  RolloutDetails,
  Versions,
} from './rollouts';
import type { SourceState } from './sources';

/** @public */
export type Health =
  'healthy' | 'progressing' | 'paused' | 'degraded' | 'unknown';

/**
 * What ties a workload to an entity.
 *
 * @public
 */
export type PlacementLink = 'annotation' | 'terasky' | 'adoption' | 'selector';

/**
 * One workload in one namespace of one cluster.
 *
 * @public
 */
export interface Placement extends ObjectRef {
  environment?: string;
  linkedBy: PlacementLink;
  /**
   * Set when it runs in a Namespace that is not the team's. It then gives the
   * entity nothing. `namespaceOwner` is absent if the Namespace names none.
   */
  guest?: { namespaceOwner?: string };
  /**
   * False when only the catalog remembers the workload, because its cluster
   * has not been read since the backend started, or has lost it.
   */
  observed: boolean;
  /** Set when its cluster has lost it, and a hold keeps it in the catalog. */
  held?: true;
  createdAt?: string;
  /** Those that the spec asks for. */
  images: string[];
  /** What runs. Absent for kinds that keep no pods running, and while rollouts are switched off. */
  versions?: Versions;
  replicas?: { ready: number; desired: number };
  /** Absent for kinds that have no health, such as a Service. */
  health?: Health;
  /** The reason for the health, or a summary such as a schedule or ports. */
  message?: string;
  /** Set when the placement's source is not live. */
  stale?: { since: string; reason: string };
  /** For kinds that replace their pods step by step. */
  update?: RollingUpdate;
  /** For an Argo Rollout. */
  rollout?: RolloutDetails;
  /** For a Deployment or Rollout: its history, newest first. */
  revisions?: Revision[];
  /** The Argo CD Application that manages it, if one is known to. */
  argo?: ArgoApplication;
  /** The parts above that are old or could not be read. Absent if none. */
  gaps?: Gap[];
  /**
   * Its policy status and counts, whose changes are signalled by
   * `policy.updated`. Absent while policy results are switched off.
   */
  policy?: PolicyVerdict;
}

/**
 * The answer of `GET /entities/:kind/:namespace/:name/deployments`.
 *
 * @public
 */
export interface DeploymentsResponse {
  entityRef: string;
  /** The placements' environments, in the configured order. */
  environments: string[];
  placements: Placement[];
  /** Every source that could hold a placement. */
  sources: SourceState[];
  /**
   * The sources of revisions, analysis runs and Applications. Each placement's
   * `gaps` says what their state means for it.
   */
  detailSources?: SourceState[];
  problems: Problem[];
}
