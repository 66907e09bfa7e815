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
export type RuleMiss = AbsentElement['misses'][number];

export type RulesVerdict =
  { matches: true; rule: number } | { matches: false; misses: RuleMiss[] };

export interface ShownElement {
  component: EvaluatedWebComponent;
  microFrontend?: EvaluatedMicroFrontend;
  /** The index of the first display rule that matches. */
  rule: number;
}

export type ExclusionCause = AbsentElement['cause'];

export interface ExcludedElement extends Pick<
  AbsentElement,
  'cause' | 'message' | 'misses'
> {
  component: EvaluatedWebComponent;
}

export interface AreaSelection {
  /** In the order in which they appear. */
  elements: ShownElement[];
  /** Those that the elements use and all that these depend on, dependencies first. */
  microFrontends: EvaluatedMicroFrontend[];
  /** Every other WebComponent of the cluster. */
  excluded: ExcludedElement[];
}
