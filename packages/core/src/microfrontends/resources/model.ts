import type { KubeObject, StringMap } from '../../kubernetes';
import type { Declaration } from '../../workloads/model';
import type { Caching, ProgressiveWebApp } from './pwa';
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

export interface PolyfeaCondition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
}

export interface NamespacePolicy {
  from: 'All' | 'Same' | 'FromNamespaces';
  namespaces: string[];
}

/** A MicroFrontendClass. Its namespace is empty in v0.11. */
export interface FrontendClass extends PolyfeaObject {
  shape: PolyfeaShape;
  /** As written: a path, or a full http(s) URL. */
  baseUri: string;
  title: string;
  cspHeader: string;
  extraHeaders: { name: string; value: string }[];
  extraMetaTags: { name: string; content: string }[];
  rolesHeader: string;
  userHeader: string;
  namespacePolicy: NamespacePolicy;
  pwa?: ProgressiveWebApp;
}

/** Has either `value` or `microfrontendPath`. */
export interface ElementAttribute {
  name: string;
  /** As it goes on the element: a JSON string unquoted, anything else as JSON text. */
  value?: string;
  /** `microfrontend` defaults to the owner's. Without one, the attribute is to be dropped. */
  microfrontendPath?: { path: string; microfrontend?: NamespacedName };
}

export interface StaticPath {
  kind: string;
  path: string;
  attributes: ElementAttribute[];
  waitOnLoad: boolean;
  proxy: boolean;
}

export interface ClusterService extends NamespacedName {
  type: 'cluster';
  scheme: 'http' | 'https';
  port: number;
  domain: string;
}

export type ServiceTarget = ClusterService | { type: 'external'; uri: string };

export interface MicroFrontend extends PolyfeaObject {
  /** Absent when no URL can be made of `spec.service`; `serviceFault` says why. */
  service?: ServiceTarget;
  serviceFault?: string;
  modulePath: string;
  frontendClass: string;
  proxy: boolean;
  dependsOn: string[];
  staticPaths: StaticPath[];
  /** Absent in v0.11, which has no such field. */
  cacheStrategy?: 'none' | 'cache';
  cacheControl?: string;
  caching?: Caching;
  /** Absent in v0.4, which has no such field. */
  cacheBustingHash?: string;
  importMap: { optional: StringMap; scoped: StringMap };
}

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

export interface WebComponent extends PolyfeaObject {
  /** Set when the object itself shows it, by the form of its reference or by nesting. */
  shape?: PolyfeaShape;
  element: string;
  microFrontend?: NamespacedName;
  attributes: ElementAttribute[];
  style: { name: string; value: string }[];
  priority: number;
  displayRules: DisplayRule[];
}

/** `namespace/name`, or the name alone for a cluster-scoped class. */
export function polyfeaId({ namespace, name }: NamespacedName): string {
  return namespace ? `${namespace}/${name}` : name;
}
