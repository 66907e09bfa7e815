import type { Diagnosis } from './diagnosis';
import type { Facet } from './facets';
import type { ObjectRef } from './problems';
import type { CanaryWeight, RolloutDetails, RolloutPause } from './rollouts';
import type { SourceState } from './sources';
import type { Health } from './health';
import type { Placement } from './workloads';

/**
 * The query of `GET /environments`. A blank filter filters nothing.
 *
 * @public
 */
export interface EnvironmentsQuery {
  /** Only what the caller or one of the caller's groups owns. */
  mine?: boolean;
  environment?: string;
  cluster?: string;
  phase?: Health;
  /** A part of the workload's name, its namespace or its entity's ref. */
  search?: string;
  offset?: number;
  /** From 1 to 200. Default: 50. */
  limit?: number;
}

/**
 * One row of the Environments page: a workload.
 *
 * @public
 */
export interface EnvironmentItem
  extends
    ObjectRef,
    Pick<
      Placement,
      | 'environment'
      | 'images'
      | 'versions'
      | 'replicas'
      | 'message'
      | 'update'
      | 'stale'
      | 'delivery'
      | 'argo'
    > {
  health: Health;
  /** The first of the placement's `diagnoses`. */
  diagnosis?: Diagnosis;
  /** Absent for a workload that belongs to no entity. */
  entityRef?: string;
  /** A full ref: who is responsible for the workload. */
  owner?: string;
  rollout?: Pick<
    RolloutDetails,
    'provider' | 'strategy' | 'strategyLabel' | 'aborted' | 'promoted'
  > & {
    /** `index` counts from 0 and equals `count` when all steps are done. */
    step?: { index: number; count: number };
    weight?: CanaryWeight;
    pause?: RolloutPause;
  };
}

/**
 * The answer of `GET /environments`. Its changes are signalled on `ROLLOUTS_CHANNEL`.
 *
 * @public
 */
export interface EnvironmentsResponse {
  /** Degraded first, then waiting for a person, paused, progressing, unknown and healthy. */
  items: EnvironmentItem[];
  /** How many rows match the filters. */
  total: number;
  /** Every value among the rows that the caller may see, in the order to show them. */
  facets: {
    environments: Facet[];
    clusters: Facet[];
    phases: Facet<Health>[];
  };
  /** Every source that could hold a row. */
  sources: SourceState[];
  /** The sources of the rows' weights and deliveries. */
  detailSources: SourceState[];
  /** Why whole clusters may be missing. */
  errors: string[];
}

/**
 * An item of `GET /v1/kubernetes/rollouts`, by Farm's contract.
 *
 * @public
 */
export interface FarmRollout {
  cluster: string;
  name: string;
  namespace: string;
  phase: string;
  message?: string;
  /** Percent of the traffic. Absent without a traffic router. */
  canaryWeight?: number;
  /** Whether the router has confirmed that weight. Absent for one that cannot. */
  canaryWeightVerified?: boolean;
  blueGreenActive?: string;
  blueGreenPreview?: string;
  analysisRunResults?: {
    name: string;
    phase: string;
    message?: string;
    stoppedEarly?: boolean;
  }[];
  /** ISO time at which the item was last known to be current. */
  updatedAt: string;
  /** Set when its cluster cannot be read now. */
  stale?: { since: string; reason: string };
}
