import type { AbsentElement } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  EvaluatedMicroFrontend,
  EvaluatedWebComponent,
} from '../evaluation/model';

export interface AreaRequest {
  /** The name of the context area. */
  area: string;
  /** As the client sends it: relative to the base, starting with `./`. */
  path: string;
  roles: readonly string[];
  /** The most elements to show. Ignored unless it is above 0. */
  take?: number;
}

/** Why one display rule does not match. */
export interface RuleMiss {
  /** The index in `displayRules`. */
  rule: number;
  /** The matcher or list that decided, such as `displayRules[0].allOf[1]`. */
  at: string;
  /** The deciding matcher or list, as JSON. */
  matcher: string;
  message: string;
}

export type RulesVerdict =
  { matches: true; rule: number } | { matches: false; misses: RuleMiss[] };

export interface ShownElement {
  component: EvaluatedWebComponent;
  microFrontend?: EvaluatedMicroFrontend;
  /** The index of the first display rule that matches. */
  rule: number;
}

export type ExclusionCause = AbsentElement['cause'];

export interface ExcludedElement {
  component: EvaluatedWebComponent;
  microFrontend?: EvaluatedMicroFrontend;
  cause: ExclusionCause;
  message: string;
  /** With the cause `display-rules`: one for each rule. */
  misses: RuleMiss[];
}

export interface AreaSelection {
  /** In the order in which they appear. */
  elements: ShownElement[];
  /** Those that the elements use and all that these depend on, dependencies first. */
  microFrontends: EvaluatedMicroFrontend[];
  /** Every other WebComponent of the cluster. */
  excluded: ExcludedElement[];
}
