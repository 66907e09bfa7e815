import type {
  ObjectRef,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Declaration, Workload, WorkloadSpec } from '@capstan-gitops/core';
import type { ProviderWorkload } from '../extensions/provider';
import type {
  RolloutProvider,
  SteeringObject,
} from '../extensions/rolloutProviders';
import type { MirroredKind } from '../mirror/types';

/**
 * The workloads and Namespaces that changed in one turn of the event loop.
 *
 * @public
 */
export interface GraphChange {
  objects: ObjectRef[];
  /** The components whose claims changed. */
  entityRefs: Set<string>;
  /** The workloads and instances for which only what a provider adds to their declaration has changed. */
  redelivered: ObjectRef[];
  /** Whether any annotation, label or selector changed, or which workload is whose primary. */
  declarations: boolean;
}

/**
 * The object that steers a workload's releases.
 *
 * @public
 */
export interface Steered {
  provider: RolloutProvider;
  object: SteeringObject;
  /** Younger objects that name the same workload. */
  rivals: SteeringObject[];
}

/** @public */
export interface SteeringChange {
  /** The steered workloads. */
  workloads: ObjectRef[];
  /** Whether nothing but the steering object's `resourceVersion` changed. */
  isOnlyVersion: boolean;
}

/**
 * Finds the object that steers a workload's releases.
 *
 * @public
 */
export interface Steering {
  /** Watches a provider's steering kind. The backend plugin does so for each. */
  watch(provider: RolloutProvider): void;
  /** If several objects name one workload, the oldest steers it. */
  of(workload: ObjectRef): Steered | undefined;
  /**
   * Whether it is known what steers a workload now. A kind that Capstan has
   * tried to list and never could does not count, as that may last for good.
   */
  isKnown(workload: ObjectRef): boolean;
  /** The watch of each provider that could steer a workload. */
  sourcesFor(
    workload: ObjectRef,
  ): { provider: RolloutProvider; source?: SourceState }[];
  sourcesOf(provider: RolloutProvider): SourceState[];
  /** Returns the function that unsubscribes. */
  onChange(listener: (change: SteeringChange) => void): () => void;
}

/**
 * Gives what the catalog's writer has stored of a workload, an instance or a Namespace.
 *
 * @public
 */
export type LastKnown = (object: ObjectRef) => Declaration | undefined;

/**
 * Tells the graph of instances, and of what they have made.
 *
 * @public
 */
export interface Composer {
  /** An instance that is no workload, as a delivery provider reads it. */
  instance(object: ObjectRef): ProviderWorkload | undefined;
  /** Adds what a workload has from the instance that made it, or from being one. */
  addTo(
    workload: ObjectRef,
    declaration: Declaration,
    lastKnown?: LastKnown,
  ): Declaration;
  /** What the object inherits from its delivering object may have changed. */
  onRedelivered(object: ObjectRef): void;
  /** Whether a workload names a maker. The writer may know that one, even if this replica does not. */
  mayBeMade(workload: ObjectRef): boolean;
}

/** @public */
export interface MirroredWorkloads extends MirroredKind<Workload> {
  readonly spec: WorkloadSpec;
}
