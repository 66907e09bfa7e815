import type { ObjectRef } from '../problems';
import type { SourceState, Staleness } from '../sources';

/** @public */
export interface RegistrationCondition {
  type: string;
  status: string;
  reason: string;
  message: string;
  lastTransitionTime?: string;
}

/**
 * What a MicroFrontend, a WebComponent and a class share.
 *
 * @public
 */
export interface Registration extends ObjectRef {
  /**
   * The state of the status that the cluster holds. While it is `current`,
   * `phase`, `conditions` and the other status fields are the cluster's;
   * otherwise they are Capstan's own evaluation.
   */
  clusterStatus: 'current' | 'behind' | 'missing';
  phase: string;
  conditions: RegistrationCondition[];
  generation: number;
  /** The generation that the cluster's status is about. */
  observedGeneration?: number;
  /** The phase in the cluster, while that is behind. */
  outdatedPhase?: string;
  /** Where Capstan's evaluation differs from a current status. */
  disagreements: string[];
  /** What is wrong with the spec. */
  faults: string[];
  /** Set when its source is not live. */
  stale?: Staleness;
}

/**
 * Whether the proxy can give a browser a MicroFrontend's files. A phase does
 * not say that.
 *
 * @public
 */
export interface ModuleLoading {
  /** `fails` is about the module, and `incomplete` about a static file. */
  state: 'loads' | 'fails' | 'incomplete' | 'checking' | 'unchecked';
  /** Whole sentences: why it fails, is incomplete or is unchecked. */
  message?: string;
}

/**
 * One entry of `dependsOn`, as Capstan resolves it.
 *
 * @public
 */
export interface DependencyRow {
  /** As written. */
  name: string;
  state:
    | 'resolved'
    | 'missing'
    | 'cyclic'
    | 'rejected'
    | 'other-class'
    /** It is in the class, but is not served itself. */
    | 'unavailable';
  message?: string;
  /** Absent while it is missing. */
  namespace?: string;
  entityRef?: string;
  /** Without its message. Absent unless it is served. */
  loading?: ModuleLoading;
}

/** @public */
export interface WebComponentRow extends Registration {
  element: string;
  priority: number;
  /** The MicroFrontend that it names, as `namespace/name`. */
  microFrontend?: string;
  /** The context areas that its rules ask for. */
  areas: string[];
  /** Each rule, as JSON. */
  displayRules: string[];
  /** What is valid, but is unlikely to do what was meant. */
  warnings: string[];
  /** That of its MicroFrontend, without its message. */
  loading?: ModuleLoading;
}

/** @public */
export interface MicroFrontendRow extends Registration {
  rejectionReason?: string;
  /** Credentials are hidden. It need not be an http(s) URL. */
  resolvedServiceURL?: string;
  modulePath: string;
  proxy: boolean;
  frontendClass: { name: string; entityRef?: string };
  /** Why, by Capstan's evaluation, it is not served. */
  obstacle?: string;
  /** Absent unless it is served. */
  loading?: ModuleLoading;
  dependencies: DependencyRow[];
  webComponents: WebComponentRow[];
}

/**
 * A MicroFrontend that is bound to a class.
 *
 * @public
 */
export interface ClassMember {
  namespace: string;
  name: string;
  entityRef?: string;
  phase: string;
  /** Why it was rejected or, though accepted, is not served. */
  reason?: string;
  /** Absent unless it is served. */
  loading?: ModuleLoading;
}

/** @public */
export interface ClassMembers {
  /** Those that the caller may read. */
  items: ClassMember[];
  /** How many more there are. */
  hidden: number;
}

/** @public */
export interface ClassRow extends Registration {
  title: string;
  baseUri: string;
  namespacePolicy: { from: string; namespaces: string[] };
  rolesHeader: string;
  /** Absent while the class is no progressive web app. */
  pwa?: {
    name: string;
    reconcileIntervalMs: number;
    preCached: number;
    cacheRoutes: number;
  };
  /** By Capstan's evaluation, since a class's status holds only counts. */
  accepted: ClassMembers;
  rejected: ClassMembers;
}

/**
 * The answer of `GET /entities/:kind/:namespace/:name/microfrontends`. Rows
 * are in the order of their clusters.
 *
 * @public
 */
export interface MicrofrontendsResponse {
  entityRef: string;
  /** Every cluster that is watched, in the order of their environments. */
  clusters: string[];
  microFrontends: MicroFrontendRow[];
  /** The entity's WebComponents that are under none of its MicroFrontends. */
  webComponents: WebComponentRow[];
  /** The classes that the entity stands for. */
  classes: ClassRow[];
  sources: SourceState[];
  /** Why clusters may be missing. */
  errors: string[];
}
