import type { Gap } from './gaps';
import type { SourceState, Staleness } from './sources';

// A CRD (CustomResourceDefinition) adds a kind of object to a cluster, and an
// instance is one object of that kind. An operator is the software that brings
// CRDs and acts on their instances. All text in these types comes from a
// cluster: show it as text, never as Markdown or HTML.

/**
 * The `spec.type` of the Component that Capstan makes for an operator. One that
 * Git defines has a type of its own, so recognise both by `ANNOTATION_OPERATOR`.
 *
 * @public
 */
export const OPERATOR_COMPONENT_TYPE = 'kubernetes-operator';

/**
 * What can link a CRD to its operator, strongest first, with a label for each.
 *
 * @public
 */
export const EVIDENCE_LABELS = {
  olm: 'OLM package',
  'cluster-extension': 'OLM ClusterExtension',
  package: 'Package that installed it',
  'status-writer': 'Role that writes its status',
  'conversion-webhook': 'Conversion webhook',
  'admission-webhook': 'Admission webhook',
  helm: 'Helm release',
  labels: 'Labels',
  'well-known': 'Well-known group',
  'other-cluster': 'Its operator in another cluster',
  definition: 'Definition that made it',
  'unused-account': 'Account left by a manager',
  group: 'Group name only',
} as const;

/** @public */
export type EvidenceType = keyof typeof EVIDENCE_LABELS;

/** @public */
export interface Evidence {
  type: EvidenceType;
  /** A whole sentence that names the objects relied on. */
  detail: string;
}

/** @public */
export interface OperatorName {
  /** The same in every cluster. For `GET /operators/:id`. */
  id: string;
  /** For people. The API group's name if no operator was found. */
  title: string;
  /** Absent if the operator is not in the catalog. */
  entityRef?: string;
}

/**
 * One version of a CRD's API, such as `v1beta1`.
 *
 * @public
 */
export interface CrdVersion {
  name: string;
  /** Whether clients can use it. */
  served: boolean;
  /** Whether the cluster saves instances in it. True for exactly one. */
  storage: boolean;
  deprecated: boolean;
  deprecationWarning?: string;
}

/**
 * A CRD as one cluster has it.
 *
 * @public
 */
export interface ClusterCrd {
  cluster: string;
  /** `<plural>.<group>`, which identifies the CRD in routes. */
  name: string;
  kind: string;
  group: string;
  /** Whether instances live in a namespace or belong to the whole cluster. */
  scope: 'Namespaced' | 'Cluster';
  /** The version to show: the newest that is served and, if possible, not deprecated. */
  version: string;
  /** Newest first. */
  versions: CrdVersion[];
  /** The versions in which instances may still be saved. More than one means an unfinished migration. */
  storedVersions: string[];
  operator: OperatorName;
  evidence: Evidence;
  /** Why the cluster does not serve it properly. Absent if it does. */
  fault?: string;
  /** Its API entity. Absent if it is not in the catalog. */
  entityRef?: string;
  stale?: Staleness;
}

/**
 * What can link an instance to a component, with a label for each.
 *
 * @public
 */
export const INSTANCE_LINK_LABELS = {
  annotation: 'Names the component',
  'owns-workload': 'Owns one of its workloads',
  'owned-by-workload': 'Owned by one of its workloads',
  'is-workload': 'Is one of its workloads',
  'argo-application': 'Same Argo CD Application',
  delivery: 'Delivered with one of its workloads',
} as const;

/** @public */
export type InstanceLink = keyof typeof INSTANCE_LINK_LABELS;

/**
 * One row of the CRDs tab: a CRD, across the entity's clusters. The fields
 * that it shares with `ClusterCrd` are those of `clusters[0]`.
 *
 * @public
 */
export interface ResourceRow extends Pick<
  ClusterCrd,
  'name' | 'kind' | 'group' | 'scope' | 'version' | 'operator' | 'entityRef'
> {
  /** How many instances are the entity's own. Above 0, the entity uses the CRD. */
  instances: number;
  /** False where instances are not looked for, so that a 0 above proves nothing. */
  instancesWatched: boolean;
  /** The clusters in which some of those instances are not ready. */
  notReady: { cluster: string; instances: number }[];
  /** The clusters in which its operator is degraded, going by all but its leases. */
  operatorDegradedIn: string[];
  /** Each cluster that has it. Never empty. They may differ in version or operator. */
  clusters: Pick<
    ClusterCrd,
    'cluster' | 'version' | 'operator' | 'evidence' | 'fault' | 'stale'
  >[];
}

/**
 * The answer of `GET /entities/:kind/:namespace/:name/resources`. Changes are
 * signalled by `resources.updated` on the entity's channel.
 *
 * @public
 */
export interface ResourcesResponse {
  entityRef: string;
  /**
   * Where the entity runs or has instances; for an operator or a CRD's API,
   * where it is installed. If there are none, there are no rows.
   */
  clusters: string[];
  /** All rows, to be filtered in the page: those in use first, trouble before the rest, then by group and kind. */
  items: ResourceRow[];
  /** The sources of the CRDs. Unless all are `live`, rows may be old or missing. */
  sources: SourceState[];
  /** Why operators or instances may be missing from the rows. */
  gaps: Gap[];
}

/**
 * One field of a schema. The items of a list and the values of a map have no
 * node of their own: their fields are the list's or map's `children`.
 *
 * @public
 */
export interface SchemaField {
  name: string;
  /** Ready to show: `string`, `integer or string`, `list of object`, `map of string`, `any`. */
  type: string;
  required: boolean;
  description?: string;
  /** Ready to show, one to a line: `Default: 3`, `One of: "a", "b"`, `Rule: self > 0`. */
  constraints?: string[];
  children?: SchemaField[];
}

/**
 * The answer of
 * `GET /entities/:kind/:namespace/:name/resources/:crd/schema?cluster=&version=`,
 * where `:crd` is a row's `name`. Both filters are optional. It gives 404 for
 * what does not exist, and 503 if no cluster can be asked.
 *
 * @public
 */
export interface SchemaResponse {
  name: string;
  kind: string;
  /** The cluster and version that this schema is of. */
  cluster: string;
  version: string;
  /** The other choices in that cluster. */
  versions: CrdVersion[];
  description?: string;
  /** Up to 10,000 in all, so draw only the branches that are open. */
  fields: SchemaField[];
  /** Whether the deepest fields were left out to keep within that limit. */
  truncated: boolean;
}

/**
 * What an operator reports about an instance, such as `Ready: True`. Whether
 * `True` is good depends on the type, so `tone` says.
 *
 * @public
 */
export interface InstanceCondition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  tone: 'good' | 'bad' | 'neutral';
  reason?: string;
  message?: string;
  /** ISO time of its last change. */
  since?: string;
  /** Set when the instance was edited after this was reported. */
  outdated?: boolean;
}

/**
 * An instance. Its `spec` is never sent, since it may hold credentials.
 *
 * @public
 */
export interface ResourceInstance {
  cluster: string;
  /** Empty if the CRD's scope is `Cluster`. */
  namespace: string;
  name: string;
  createdAt: string;
  linkedBy: InstanceLink;
  /** Empty if it reports none. Absent if it could not be read; `error` then says why. */
  conditions?: InstanceCondition[];
  /** A one-word state, which some operators report instead of conditions. */
  phase?: string;
  /** Set if a condition or its phase says that it is failing or not ready. */
  notReady?: boolean;
  error?: string;
  stale?: Staleness;
}

/**
 * The answer of `GET /entities/:kind/:namespace/:name/resources/:crd/instances?offset=&limit=`:
 * the entity's own instances. Changes are signalled by `resources.updated`.
 *
 * @public
 */
export interface InstancesResponse {
  /** Up to 50: those that are not ready first, then by cluster, namespace and name. */
  items: ResourceInstance[];
  total: number;
  /** How many of `total` are not ready. */
  notReady: number;
  /** False if the CRD's group is not in `capstan.operators.instances.groups`. */
  watched: boolean;
  gaps: Gap[];
}

/**
 * An item of `GET /v1/kubernetes/crds` and `/crds/:group`, by Farm's contract.
 *
 * @public
 */
export interface FarmCrd {
  cluster: string;
  name: string;
  group: string;
  /** The first that is served. */
  version: string;
  scope: string;
  kind: string;
  /** The operator's name for Farm's four groups and for configured ones; otherwise the group. */
  displayTemplate: string;
  stale?: Staleness;
}
