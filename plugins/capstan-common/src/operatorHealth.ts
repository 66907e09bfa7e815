import type { Gap } from './gaps';
import type { ClusterCrd, OperatorName } from './operators';
import type { SourceState, Staleness } from './sources';
import type { Health } from './health';

// An operator is a package, which offers APIs (CRDs). It runs as managers,
// whose controllers reconcile those APIs, and it may have webhooks.

/**
 * How an operator was installed in one cluster. OLM is Kubernetes' package
 * manager for operators, and `olm-v1` its successor.
 *
 * @public
 */
export interface OperatorPackage {
  /**
   * `composition`: by a composition tool, such as Crossplane. `plain`: by Helm
   * or manifests. `unknown`: only its CRDs were found.
   */
  method: 'olm' | 'olm-v1' | 'composition' | 'plain' | 'unknown';
  /** With `composition`: the package's kind, such as `Provider`. */
  kind?: string;
  /** With `composition`: the same, ready to show, such as `Crossplane Provider`. */
  label?: string;
  /** With `composition`: where it is pulled from, without credentials. */
  source?: string;
  /** With `composition`: the ISO time since which it has had its health. */
  since?: string;
  /** The object that stands for the package, such as `etcdoperator.v0.9.4`. */
  name?: string;
  namespace?: string;
  /** The release that runs. Without OLM, the version of the manager's ready pods. */
  version?: string;
  /** The version in the manager's spec, until it is known to be running. */
  wantedVersion?: string;
  /** Its installer's own word, such as `Succeeded`. Absent with `plain` and `unknown`. */
  phase?: string;
  /** What the phase amounts to. */
  health?: Health;
  message?: string;
  /** The stream of releases that it follows. */
  channel?: string;
  pendingUpgrade?: {
    /** The release that is to replace it, if that is known. */
    to?: string;
    /** Whether a person must approve it. */
    needsApproval: boolean;
    failed: boolean;
    /** Why it has failed or stopped. */
    message?: string;
  };
  /** Why OLM cannot look for upgrades. */
  upgradeObstacle?: string;
  /** What its catalog says, if the package, channel or release is deprecated. */
  deprecation?: string;
}

/**
 * Of a manager's replicas only the leader works. It proves that it is alive by
 * renewing a lease every few seconds.
 *
 * @public
 */
export interface ManagerLeader {
  /**
   * `stale`: the lease ran out, so probably nothing is being reconciled.
   * `none`: no lease was found, which is normal for a single replica.
   * `unknown`: leases cannot be read; see the gaps.
   */
  state: 'held' | 'stale' | 'none' | 'unknown';
  /** `namespace/name`. */
  lease?: string;
  /** The replica that holds it, or last did. */
  pod?: string;
  renewedAt?: string;
  /** How often the leader has changed. */
  transitions?: number;
}

/**
 * A workload that runs an operator.
 *
 * @public
 */
export interface OperatorManager {
  /** Nearly always `Deployment`. */
  kind: string;
  namespace: string;
  name: string;
  /** False if the package names a Deployment that does not exist. */
  found: boolean;
  health: Health;
  message?: string;
  replicas?: { ready: number; desired: number };
  /** The images of its ready pods. */
  images: string[];
  /** The images in its spec that no ready pod is known to run. */
  wantedImages: string[];
  /** Where it offers Prometheus metrics. Absent if it declares no such port. */
  metricsPort?: number;
  leader: ManagerLeader;
  /** Its controllers: the names of the CRDs that it reconciles. Empty if it only serves webhooks. */
  reconciles: string[];
}

/**
 * A call that the cluster makes to the operator before it saves an object: to
 * fill in defaults, to validate it, or to convert it between versions.
 *
 * @public
 */
export interface OperatorWebhook {
  type: 'defaulting' | 'validating' | 'conversion';
  name: string;
  /** The names of the operator's CRDs that it is called for. */
  crds: string[];
  /** What happens when the call fails. `Fail` blocks the request; `Ignore` lets it through. */
  failurePolicy: 'Fail' | 'Ignore';
  /** What is called: `namespace/service`, or the host of a URL. */
  target: string;
  /** `no` with the policy `Fail` is an outage. `unknown` for a URL, or without the right to look. */
  served: 'yes' | 'no' | 'unknown';
  /** A whole sentence that explains `served`. */
  servedDetail: string;
  /** The certificate authority by which the cluster trusts it. Once that expires, calls fail. */
  ca: {
    /** `expiring`: within 30 days. `absent`: none is set. `unreadable`: it is broken, or cannot be seen. */
    state: 'valid' | 'expiring' | 'expired' | 'absent' | 'unreadable';
    expiresAt?: string;
  };
}

/**
 * A note that Kubernetes made about a manager, its pods or its package. They
 * are kept for about an hour.
 *
 * @public
 */
export interface OperatorEvent {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  /** What it is about: `Kind namespace/name`. */
  object: string;
  count: number;
  lastSeenAt: string;
}

/**
 * An operator in one cluster.
 *
 * @public
 */
export interface OperatorInstall {
  cluster: string;
  environment?: string;
  /** The worst of its parts. `unknown` if stale, or if no package or manager was found. */
  health: Health;
  /** Whole sentences that explain a health other than `healthy`. */
  findings: string[];
  /** Never empty. Several if OLM installed it in several namespaces. */
  packages: OperatorPackage[];
  /** Each says which evidence linked it to this operator. */
  apis: ClusterCrd[];
  /** How many of a composition tool's package's CRDs are left out of `apis`, which has at most 200 of them. */
  moreApis?: number;
  /** The names of other operators' CRDs that its package needs. */
  requires: string[];
  managers: OperatorManager[];
  webhooks: OperatorWebhook[];
  /** The 20 newest, newest first. Absent if the caller may not read them, or a gap says why. */
  events?: OperatorEvent[];
  gaps: Gap[];
  stale?: Staleness;
}

/**
 * The answer of `GET /entities/:kind/:namespace/:name/operator`, for an entity
 * with `ANNOTATION_OPERATOR`, and of `GET /operators/:id`, which needs
 * `capstanOperatorsReadPermission` and also serves operators without an entity.
 * Changes are signalled by `operators.updated` on `OPERATORS_CHANNEL`. Leaders
 * and Events are not watched: a page that is open gets that signal every 15 s.
 *
 * @public
 */
export interface OperatorResponse extends OperatorName {
  description?: string;
  /** Who publishes it. */
  provider?: string;
  /** Only http and https. */
  links: { url: string; title?: string }[];
  /** In the order of environments. Empty if no cluster that can be read has it. */
  installs: OperatorInstall[];
  /** Whether the caller has `capstanOperatorEventsReadPermission`. */
  mayReadEvents: boolean;
  /** Why an install may be missing in the clusters that have none. */
  gaps: Gap[];
  /** The sources of the CRDs. Unless all are `live`, an install may be missing. */
  sources: SourceState[];
}

/**
 * Something to settle before an operator is upgraded.
 *
 * @public
 */
export interface UpgradeConcern {
  type:
    /** The operator is degraded in a cluster. */
    | 'degraded'
    | 'instances-not-ready'
    /** Clusters run different releases of the operator. */
    | 'version-drift'
    /** Clusters serve different versions of one CRD. */
    | 'api-drift'
    | 'pending-upgrade'
    /** OLM cannot look for upgrades. */
    | 'upgrade-blocked'
    /** Its catalog has deprecated the package, channel or release. */
    | 'deprecated-release'
    /** A version that a later release may remove is still served. */
    | 'deprecated-served'
    /** Instances may still be saved in an old version, which blocks its removal. */
    | 'unmigrated-storage';
  /** Whole sentences. */
  message: string;
  clusters: string[];
  /** The name of the CRD that it is about, if it is about one. */
  crd?: string;
  /** Set if something is broken now, rather than a risk. */
  isFault?: boolean;
}

/**
 * A component or a resource that has instances of an operator's CRDs.
 *
 * @public
 */
export interface AffectedComponent {
  entityRef: string;
  /** Its team, as a full ref. */
  owner?: string;
  /** The names of the CRDs that it uses. Match them with a concern's `crd`. */
  crds: string[];
  clusters: string[];
  /** How many of its instances are not ready. */
  notReady: number;
  /** The worst among its instances of definitions, such as XRDs. Absent if it has none. */
  health?: Health;
}

/**
 * The instances of an operator's CRDs, in one namespace, that belong to no component.
 *
 * @public
 */
export interface UnattachedInstances {
  cluster: string;
  /** Empty for the whole cluster's. Absent without `capstanUncataloguedReadPermission`. */
  namespace?: string;
  instances: number;
  notReady: number;
}

/**
 * One operator in the upgrade view.
 *
 * @public
 */
export interface OperatorUpgrade extends OperatorName {
  /** The caller may not read the operator, so `installs`, `concerns` and `unattached` are empty. */
  restricted: boolean;
  /** One for each cluster that has it, in the order of `UpgradesResponse.clusters`. */
  installs: {
    cluster: string;
    method: OperatorPackage['method'];
    label?: string;
    /** Its releases there. Usually one; none if unknown. */
    versions: string[];
    /** The releases that are asked for, but not known to serve. */
    wantedVersions: string[];
    health: Health;
    stale?: Staleness;
  }[];
  /** How many CRDs it offers. */
  crds: number;
  /** Faults first. */
  concerns: UpgradeConcern[];
  /** Only those whose live data the caller may read. */
  components: AffectedComponent[];
  /** How many more there are. */
  hiddenComponents: number;
  unattached: UnattachedInstances[];
  /** The distinct owners of `components`. */
  teams: string[];
  /** False if the instances of some of its CRDs are not known, so that more may be affected. */
  usageKnown: boolean;
}

/**
 * The answer of `GET /operators?operator=`, the upgrade view. The optional
 * filter is an operator's id. It needs `capstanOperatorsReadPermission`, and
 * changes are signalled by `operators.updated` on `OPERATORS_CHANNEL`.
 *
 * @public
 */
export interface UpgradesResponse {
  /** Every cluster, in the order of environments: the columns of the view. */
  clusters: { name: string; environment?: string }[];
  /** Those with faults first, then those with other concerns, then by title. */
  items: OperatorUpgrade[];
  /** The sources of the CRDs. Unless all are `live`, operators may be old or missing. */
  sources: SourceState[];
  gaps: Gap[];
  /** Whole sentences: why clusters may be missing, and which limits were reached. */
  errors: string[];
}
