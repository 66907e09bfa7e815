import type { Bearing } from './ClusterLosses';

/** A store of what clusters hold. */
export interface Keeper {
  /** Each of its things in the cluster, once for each entity that it has a part in. */
  bearingsIn(cluster: string): Iterable<Bearing>;
  /** Some of what the cluster lacks may now be forgotten. */
  onDue(cluster: string): void;
}

/** One keeper's account of what clusters lack. Keys are the keeper's own. */
export interface Losses {
  /** The cluster lacks it. Returns whether it may be forgotten by now. */
  miss(cluster: string, key: string): boolean;
  /** The cluster has it. `isNew` says that it has just been created. */
  find(cluster: string, key: string, isNew?: boolean): void;
  /** The keeper no longer stores it. */
  forget(cluster: string, key: string): void;
}

export type OpenLosses = (name: string, keeper: Keeper) => Losses;
