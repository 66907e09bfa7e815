import type {
  ObjectRef,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  AttributedCrd,
  ClusterEvidence,
  EvidenceTopic,
  KnownCrd,
} from '@capstan-gitops/core';

/** @public */
export type OperatorTopic = EvidenceTopic | 'crds' | 'instances';

/** @public */
export interface OperatorChange {
  /** Set when this cluster's CRDs, or who runs them, may have changed. */
  reattributed?: string;
  /** Set when a package, a composition package's workload or a webhook changed. */
  isOperatorPart?: boolean;
  /** The keys, in `InstanceIndex`, of instances that came, went, were linked anew or changed their readiness. */
  tieKeys?: string[];
  /** The keys of an instance of which only the details changed. */
  detailKeys?: string[];
  /** A workload whose links to instances may have changed. */
  workload?: ObjectRef;
}

/**
 * What the mirror holds of one cluster's operators.
 *
 * @public
 */
export interface OperatorCluster {
  readonly name: string;
  /** False for a cluster that is limited to namespaces and has not opted in. */
  readonly isWatched: boolean;
  /** By name. It is the same map until something in it, or in another cluster's, may have changed. */
  crds(): ReadonlyMap<string, AttributedCrd>;
  /** The CRDs as attributed by this cluster's own evidence. See `acrossClusters`. */
  knownCrds(): KnownCrd[];
  evidence(): ClusterEvidence;
  sources(topic: OperatorTopic): SourceState[];
  /** Empty where the CRD's instances are not watched. */
  instanceSources(crd: string): SourceState[];
  /** Whether all sources of a topic are current, and have been for a moment. */
  hasSettled(topic: OperatorTopic): boolean;
}
