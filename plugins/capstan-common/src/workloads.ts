import type { OfferedActions } from './actions';
import type { DeployedSource, TemplateChange } from './changes';
import type { Autoscaler, Diagnosis } from './diagnosis';
import type { Gap } from './gaps';
import type { Health } from './health';
import type { InfrastructureTrouble } from './infrastructure';
import type { LogAccess } from './logs';
import type { PolicyVerdict } from './policy';
import type { ObjectRef, Problem } from './problems';
import type {
  Revision,
  RollingUpdate,
  RolloutDetails,
  Versions,
} from './rollouts';
import type { SourceState } from './sources';
import type { PlacementRoute, PlacementUrl } from './urls';

/**
 * What ties a workload to an entity.
 *
 * @public
 */
export type PlacementLink = 'annotation' | 'terasky' | 'adoption' | 'selector';

/**
 * Another object that a delivery depends on.
 *
 * @public
 */
export interface DeliveryLink extends Pick<
  DeliveryStatus,
  'health' | 'phase' | 'message'
> {
  /**
   * A `source` fetches what the nearest object before it, other than a source,
   * delivers. A `parent` applies that object.
   */
  role: 'source' | 'parent';
  kind: string;
  name: string;
  namespace: string;
  cluster: string;
  /** What a source has fetched, or what a parent has applied. */
  source?: DeployedSource;
}

/**
 * How a delivery is going, as its provider reads it.
 *
 * @public
 */
export interface DeliveryStatus {
  health: Health;
  /** The provider's own word for the health, such as Suspended. */
  phase?: string;
  /** The reason for the health, or the present error. */
  message?: string;
  /** With a hydrator, the commit that a developer merged comes first. */
  sources: DeployedSource[];
  /** The objects behind the delivering one, nearest first. */
  chain?: DeliveryLink[];
  /** Whether the cluster matches the sources. Absent if the provider does not compare them. */
  sync?: 'synced' | 'syncing' | 'out-of-sync' | 'unknown';
  /** ISO time of the last successful delivery. */
  deployedAt?: string;
  /** The present error, or that of the last delivery if it failed. */
  error?: { message: string; at?: string };
  /** An http or https link to the object in the provider's own pages. */
  url?: string;
}

/**
 * The object that delivers a placement, such as an Argo CD Application.
 *
 * @public
 */
export interface Delivery extends DeliveryStatus, OfferedActions {
  /** The provider's id, such as `argocd`. */
  provider: string;
  /** The provider's name, ready to show. */
  title: string;
  kind: string;
  name: string;
  namespace: string;
  /** Where the object is, which need not be the placement's cluster. */
  cluster: string;
}

/**
 * The Argo CD Application that manages a placement.
 *
 * @public
 */
export interface ArgoApplication extends Pick<
  Delivery,
  'name' | 'namespace' | 'cluster' | 'sources' | 'deployedAt' | 'error' | 'url'
> {
  /** Synced, OutOfSync or Unknown. */
  sync: string;
  /** Healthy, Progressing, Suspended, Degraded, Missing or Unknown. */
  health: string;
  /** Whether a sync is running now. */
  syncing: boolean;
}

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
  /** Set when a rollout provider finds an object that steers its releases. */
  rollout?: RolloutDetails;
  /**
   * Set when it is served by a copy that its rollout controller made, of the same kind and in
   * the same namespace. `replicas`, `update` and `revisions` are then the copy's.
   */
  primary?: { name: string };
  /** For a workload that keeps ReplicaSets: its history, newest first. */
  revisions?: Revision[];
  /** What put it in its cluster, if a delivery provider knows. */
  delivery?: Delivery;
  /** The same in Argo CD's own words, if Argo CD delivers it. */
  argo?: ArgoApplication;
  /** The root of the tree that made it, if a composition did. The entity's `GET /infrastructure` has that tree. */
  instance?: Required<ObjectRef>;
  /** Why it fails now, gravest first. Look at `gaps` before taking none for good news. */
  diagnoses?: Diagnosis[];
  /** When its pod template last changed, by which commit, and how. */
  change?: TemplateChange;
  /** Where it is served. Those without a problem come first. */
  urls?: PlacementUrl[];
  /** The routes to it that give no link. Absent if none. */
  unlinkedRoutes?: PlacementRoute[];
  autoscaler?: Autoscaler;
  /** Absent for a kind that has no pods. */
  logs?: LogAccess;
  /** What the caller can do to the workload itself, such as a restart. */
  actions?: OfferedActions;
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
   * The sources of revisions and of the providers' kinds. Each placement's
   * `gaps` says what their state means for it.
   */
  detailSources?: SourceState[];
  /**
   * The instances that it has or depends on and that are not ready, gravest first. Each
   * concerns the placements of its `environment`, or all if it has none, and leaves
   * their health alone. Absent if none. Its changes are signalled by `rollout.updated`.
   */
  infrastructure?: InfrastructureTrouble[];
  problems: Problem[];
}
