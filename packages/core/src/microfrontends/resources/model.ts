import type { KubeObject } from '../../kubernetes';
import type { Declaration } from '../../workloads/model';
import type { ReportedStatus } from './readStatus';

/** Which of Polyfea's two layouts of `v1alpha1` something follows. */
export type PolyfeaShape = 'v0.4' | 'v0.11';

export interface NamespacedName {
  namespace: string;
  name: string;
}

/** What the three kinds share. Every default is filled in. */
export interface PolyfeaObject extends KubeObject {
  generation: number;
  resourceVersion: string;
  /** The annotations that Capstan reads. */
  declaration: Declaration;
  /** What is wrong with the spec, each naming its field. An object with any fault is not served. */
  faults: string[];
  /** The status in the cluster, whichever controller wrote it. */
  reported?: ReportedStatus;
}

/** Has either `value` or `microfrontendPath`. */
export interface ElementAttribute {
  name: string;
  /** As it goes on the element: a JSON string unquoted, anything else as JSON text. */
  value?: string;
  /** `microfrontend` defaults to the owner's. Without one, the attribute is to be dropped. */
  microfrontendPath?: { path: string; microfrontend?: NamespacedName };
}

export interface ClusterService extends NamespacedName {
  type: 'cluster';
  scheme: 'http' | 'https';
  port: number;
  domain: string;
}

export type ServiceTarget = ClusterService | { type: 'external'; uri: string };

/** Has only the keys that are set: an empty string or list is left out. */
export interface Matcher extends DisplayRule {
  'context-name'?: string;
  path?: string;
  role?: string;
}

export interface DisplayRule {
  allOf?: Matcher[];
  anyOf?: Matcher[];
  noneOf?: Matcher[];
}
