import type { Lag } from './releases';
import type { Versions } from './rollouts';
import type { SourceState, Staleness } from './sources';
import type { Health } from './health';

/**
 * The query of `GET /environments/matrix`.
 *
 * @public
 */
export interface MatrixQuery {
  mine?: boolean;
  /** Only components whose environments are not known to serve the same. */
  differing?: boolean;
  /** A part of a component's name, title or team, or of an image. */
  search?: string;
  offset?: number;
  /** From 1 to 200. Default: 50. */
  limit?: number;
}

/**
 * A component's workloads in one environment, taken together.
 *
 * @public
 */
export interface MatrixCell {
  environment: string;
  /** The worst of theirs. */
  health: Health;
  versions: Versions;
  clusters: string[];
  stale?: Staleness;
  /** How it stands to the environment that it is promoted from. Absent for the first. */
  lag?: Lag & { from: string };
}

/** @public */
export interface MatrixRow {
  entityRef: string;
  title?: string;
  owner?: string;
  cells: MatrixCell[];
}

/**
 * The answer of `GET /environments/matrix`. Its changes are signalled on `ROLLOUTS_CHANNEL`.
 *
 * @public
 */
export interface MatrixResponse {
  /** The columns, in order. */
  environments: string[];
  /** By title or name. */
  items: MatrixRow[];
  total: number;
  sources: SourceState[];
  /** Why whole clusters, or all distances, may be missing. */
  errors: string[];
}
