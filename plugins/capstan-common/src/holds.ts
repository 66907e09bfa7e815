/**
 * That a cluster has lost too much at once to be believed, so that the catalog
 * keeps what is missing.
 *
 * @public
 */
export interface RemovalHold {
  cluster: string;
  /** Confirms this hold, and no later one. */
  id: string;
  /** ISO time. */
  since: string;
  /** ISO time at which what is still missing is removed. */
  until: string;
  reason: string;
  /** The number of entities of which it keeps all or a part. */
  entities: number;
}

/**
 * The answer of `GET /holds`, and of the same route under an entity.
 *
 * @public
 */
export interface HoldsResponse {
  holds: RemovalHold[];
  /** Whether the caller may confirm them. Absent under an entity. */
  mayConfirm?: boolean;
}
