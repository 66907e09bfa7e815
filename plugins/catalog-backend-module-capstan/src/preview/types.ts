import type {
  LoggerService,
  UrlReaderService,
} from '@backstage/backend-plugin-api';
import type { Entity } from '@backstage/catalog-model';
import type { Config } from '@backstage/config';
import type {
  ObjectRef,
  PlacementLink,
  Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { SnapshotInput } from '@capstan-gitops/backstage-plugin-capstan-node';

/** @public */
export interface PreviewOptions {
  input: SnapshotInput;
  config: Config;
  logger: LoggerService;
  urlReader: UrlReaderService;
  /** A running catalog's API. Without it, the catalog is taken to be empty. */
  catalog?: { url: string; token?: string };
  /** Why a stock catalog would refuse an entity. It is used only without `catalog`. */
  validate(entity: Entity): Promise<string | undefined>;
}

/**
 * A Component or Resource that workloads or instances are part of.
 *
 * @public
 */
export interface PreviewedComponent {
  entityRef: string;
  /** A `joined` one is registered already, and only gains its workloads. */
  outcome: 'created' | 'joined';
  nameReason: string;
  /** Absent for one that is joined. */
  ownerReason?: string;
  workloads: (ObjectRef & { linkedBy: PlacementLink; guest?: true })[];
  instances: (ObjectRef & { guest?: true })[];
}

/**
 * A workload or instance that is part of no entity.
 *
 * @public
 */
export interface LeftOutWorkload {
  object: ObjectRef;
  /** Whether it asks for a component, and is not given it. */
  isRefused: boolean;
  reason: string;
  isInstance?: true;
}

/** @public */
export interface ChangedField {
  path: string;
  before?: unknown;
  after?: unknown;
}

/**
 * What would happen to a running catalog, by entity ref.
 *
 * @public
 */
export interface CatalogDifference {
  added: string[];
  changed: { entityRef: string; fields: ChangedField[] }[];
  removed: string[];
  unchanged: string[];
  /** Those that come, or may come, from something that was not read. */
  notCompared: string[];
}

/** @public */
export interface Preview {
  /** What Capstan would provide, with its processor's facts. */
  entities: Entity[];
  problems: Problem[];
  components: PreviewedComponent[];
  resources: PreviewedComponent[];
  leftOut: LeftOutWorkload[];
  /** What could not be read. Unless it is empty, all else is incomplete. */
  unread: string[];
  ownersChecked: boolean;
  difference?: CatalogDifference;
}
