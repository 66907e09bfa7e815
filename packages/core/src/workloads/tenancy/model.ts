/** How a workload's tenant is known, from the weakest evidence to the strongest. */
export type TenantSource = 'nobody' | 'workload' | 'namespace';

/** An entity that reaches the catalog from a location or another provider. */
export interface Registered {
  /** Its origin location. */
  location: string;
  owner: string;
  sharedWith: string[];
}

/**
 * An entity that another of Capstan's features provides. Only its owner's
 * workloads and files, and those in these Kubernetes namespaces, may replace it.
 */
export interface Reservation {
  owner: string;
  namespaces: string[];
}

/**
 * Which team has an entity's name. Clusters cannot tell who asked first, since an
 * old workload can be annotated with any name. It is stored, so a change of its shape needs a migration.
 */
export interface NameRecord {
  /** The team that has the name. Absent while only workloads without an owner have the name. */
  holder?: string;
  /** The owner that the holder gives the entity. */
  owner?: string;
  /**
   * The holder's workloads by key, the earliest first. If these get a new owner, the
   * component was handed over; other workloads with a new owner are a name clash.
   */
  seats?: Record<string, TenantSource>;
  /** For an entity that is not a workload's component: the file or namespace that it comes from. */
  broughtBy?: string;
  /** The alternative names that other teams' workloads were given, by key. */
  moved?: Record<string, string>;
  registered?: Registered;
  /** The team that had the name before a location registered it. Anyone can register a location. */
  predecessor?: string;
  /** When the holder's last workload or file went, in milliseconds. */
  leftAt?: number;
}

export interface NameRecordStore {
  values: ReadonlyMap<string, NameRecord>;
  set(entityRef: string, record: NameRecord | undefined): void;
}

/** How long a name is kept for a team whose workloads have gone. */
export const NAME_KEPT_MS = 60 * 60_000;

export function hasLapsed(
  record: NameRecord | undefined,
  now: number,
): boolean {
  return record?.leftAt !== undefined && now - record.leftAt >= NAME_KEPT_MS;
}
