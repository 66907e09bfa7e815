import type { SourceState } from '../sources';
import type { ModuleLoading } from './registrations';

/**
 * A class in one cluster. `id` is its name, after `namespace/` if it has one.
 *
 * @public
 */
export interface ClassChoice {
  cluster: string;
  id: string;
}

/** @public */
export interface ExplanationQuery {
  /** By default, the first of the answer's `classes`. */
  cluster?: string;
  class?: string;
  /** By default the first that the entity's own elements ask for, else `shell`. */
  area?: string;
  /** By default `./`. It is matched as given. */
  path?: string;
  /** Separated by commas. */
  roles?: string;
  take?: number | string;
  /** These two page through `excluded`. */
  offset?: number;
  limit?: number;
}

/** @public */
export interface ExplainedElement {
  namespace: string;
  name: string;
  element: string;
  priority: number;
  /** As `namespace/name`. */
  microFrontend?: string;
  entityRef?: string;
}

/** @public */
export interface AppearingElement extends ExplainedElement {
  /** From 1. A number that is left out is that of an element that the caller may not read. */
  position: number;
  /** The first display rule that matches: its index, and its JSON. */
  rule: number;
  matcher: string;
  /** That of its MicroFrontend. If that `fails`, the element is on the page but shows nothing. */
  loading?: ModuleLoading;
}

/** @public */
export interface AbsentElement extends ExplainedElement {
  cause:
    /** Its MicroFrontend is bound to another class. */
    | 'other-class'
    /** The class's policy does not admit its namespace, or its MicroFrontend's. */
    | 'namespace-policy'
    /** Its own spec, or the class's, has a fault. */
    | 'invalid'
    | 'microfrontend-not-found'
    | 'microfrontend-not-ready'
    | 'dependency'
    | 'display-rules'
    | 'take';
  message: string;
  /** With the cause `display-rules`: the matcher that stopped each rule. */
  misses: { at: string; matcher: string; message: string }[];
  warnings: string[];
}

/** @public */
export interface Explanation extends ClassChoice {
  request: { area: string; path: string; roles: string[]; take?: number };
  /** In the order in which they appear. */
  elements: AppearingElement[];
  /** The entity's own first, then those that ask for the area. */
  excluded: AbsentElement[];
  totalExcluded: number;
  /** How many more the caller may not read. */
  hidden: { elements: number; excluded: number };
  /** What the rules of the class's readable elements name. */
  knownAreas: string[];
  knownRoles: string[];
}

/**
 * The answer of `GET /entities/:kind/:namespace/:name/microfrontends/explain`.
 *
 * @public
 */
export interface ExplanationResponse {
  /** Those that the entity stands for, or has elements in. */
  classes: ClassChoice[];
  /** Absent if none of `classes` is the one asked for. */
  explanation?: Explanation;
  sources: SourceState[];
}
