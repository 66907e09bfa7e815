/**
 * How a workload's tenant is known, from the weakest evidence to the strongest.
 *
 * @public
 */
export type TenantSource = 'nobody' | 'workload' | 'namespace';

/**
 * An entity that reaches the catalog from a location or another provider.
 *
 * @public
 */
export interface Registered {
  /** Its origin location. */
  location: string;
  owner: string;
  sharedWith: string[];
}

/**
 * An entity that another of Capstan's features provides. Only its owner's
 * workloads and files, and those in these Kubernetes namespaces, may replace it.
 *
 * @public
 */
export interface Reservation {
  owner: string;
  namespaces: string[];
}

/**
 * Who has an entity's name. No cluster records who came first: an old workload
 * can be given any name. It is stored, so a change of its shape needs a migration.
 *
 * @public
 */
export interface Tenure {
  /** The team whose word counts. Absent while only workloads without an owner have the name. */
  holder?: string;
  /** The owner that the holder gives the entity. */
  owner?: string;
  /**
   * The holder's workloads by key, the earliest first. They stay when their
   * owner changes, which is what tells a handover from a namesake.
   */
  seats?: Record<string, TenantSource>;
  /** For an entity that comes along with a component: its file, or the namespace that it is made for. */
  broughtBy?: string;
  /** The name that each of other teams' workloads was given instead, by key. */
  moved?: Record<string, string>;
  registered?: Registered;
  /** The team that had the name when someone registered it. Anyone may have done so. */
  predecessor?: string;
  /** When the holder's last workload or file went, in milliseconds. */
  leftAt?: number;
}

/** @public */
export interface TenureStore {
  values: ReadonlyMap<string, Tenure>;
  set(entityRef: string, tenure: Tenure | undefined): void;
}

/** How long a name waits for its holder to come back. */
export const NAME_KEPT_MS = 60 * 60_000;

export function hasLapsed(tenure: Tenure | undefined, now: number): boolean {
  return tenure?.leftAt !== undefined && now - tenure.leftAt >= NAME_KEPT_MS;
}
