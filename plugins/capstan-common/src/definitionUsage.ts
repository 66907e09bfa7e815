import type { Gap } from './gaps';
import type { OperatorUpgrade } from './operatorHealth';
import type { Staleness } from './sources';
import type { Health } from './health';

/**
 * An XRD or a ResourceGraphDefinition in one cluster.
 *
 * @public
 */
export interface DefinitionState {
  kind: string;
  name: string;
  /** The name of its tool, ready to show. */
  title: string;
  health: Health;
  /** The controller's own word, such as Inactive. */
  phase?: string;
  /** Why it is not healthy. */
  message?: string;
  /** ISO time since which it has had this health. */
  since?: string;
  /** Those that it serves. */
  versions: string[];
  /** Whole sentences about its annotations that could not be used. */
  problems: string[];
  stale?: Staleness;
}

/**
 * Who has instances of an API in one cluster. Those nested in other instances count.
 *
 * @public
 */
export interface ClusterUsage extends Pick<
  OperatorUpgrade,
  'components' | 'hiddenComponents' | 'unattached' | 'teams' | 'usageKnown'
> {
  cluster: string;
  environment?: string;
  /** Never empty. Several if they ask for the same kind. */
  definitions: DefinitionState[];
  /** A claim and its composite are one. */
  instances: number;
}

/**
 * The answer of `GET /entities/:kind/:namespace/:name/usage`, for an API with
 * `ANNOTATION_DEFINED_KINDS`. Changes are signalled by `operators.updated` on `OPERATORS_CHANNEL`.
 *
 * @public
 */
export interface UsageResponse {
  entityRef: string;
  /** Those that have the definition, in the order of environments. */
  clusters: ClusterUsage[];
  /** Why there may be more clusters or users. */
  gaps: Gap[];
}
