/**
 * A pause in removals. A cluster lost so much at once that it may be a fault, so
 * the catalog keeps the missing entities.
 *
 * @public
 */
export interface RemovalHold {
  cluster: string;
  /** Sent to confirm this hold. A later hold has another id. */
  id: string;
  /** ISO time. */
  since: string;
  /** ISO time at which what is still missing is removed. */
  until: string;
  reason: string;
  /** How many entities the hold keeps, wholly or in part. */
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
