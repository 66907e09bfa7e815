import { createExtensionPoint } from '@backstage/backend-plugin-api';
import type {
  Placement,
  RolloutAction,
  RolloutProgress,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { KindSpec, KubeObject, RolloutStatus } from '@capstan-gitops/core';
import type {
  ObjectReader,
  Provider,
  ProviderWorkload,
  WorkloadName,
} from './provider';

/**
 * An object that steers the releases of a workload in its own namespace.
 *
 * @public
 */
export interface SteeringObject extends KubeObject {
  resourceVersion: string;
}

/**
 * A workload whose releases an object steers.
 *
 * @public
 */
export interface SteeredWorkload extends ProviderWorkload {
  /** The copy that serves in its place, if an object that steers it owns one. */
  primary?: ProviderWorkload;
  /** The names of younger objects that steer it too. Absent if none does. */
  rivals?: string[];
}

/**
 * How far a release is. The other fields replace those of the placement, for
 * a workload whose own pods are not all that runs.
 *
 * @public
 */
export interface RolloutReading extends Partial<
  Pick<Placement, 'images' | 'replicas' | 'update' | 'versions' | 'revisions'>
> {
  /** Lists that are left out are empty. */
  rollout: Omit<RolloutProgress, 'steps' | 'analysisRuns' | 'experiments'> &
    Partial<RolloutProgress>;
}

/**
 * Says which object steers a workload's release, and how far it is. Every
 * function but `actions.run` must be pure.
 *
 * @public
 */
export interface RolloutProvider<
  T extends SteeringObject = SteeringObject,
> extends Provider<T, RolloutAction> {
  /** It may be a kind of workload too, as Argo's Rollout is. */
  steeringKind: KindSpec<T>;
  /** The kinds of workload that it can steer. */
  steers: Omit<WorkloadName, 'name'>[];
  workloadOf(object: T): WorkloadName | undefined;
  /**
   * For a controller that serves from a primary, a copy of the steered workload. Given the name
   * of a workload whose owner is of `steeringKind`, it gives that of the one it was copied from.
   */
  targetOfPrimary?(name: string): string | undefined;
  /**
   * The release alone: Capstan adds the health of a primary. It is called for
   * every row of the Environments list, so it must be quick.
   */
  status(
    object: T,
    workload: SteeredWorkload,
    objects: ObjectReader,
  ): RolloutStatus;
  read(
    object: T,
    workload: SteeredWorkload,
    objects: ObjectReader,
  ): RolloutReading;
}

/** @public */
export interface CapstanRolloutProvidersExtensionPoint {
  /** Throws if the id is taken. */
  addRolloutProvider<T extends SteeringObject>(
    provider: RolloutProvider<T>,
  ): void;
}

/**
 * Lets a module of the `capstan` plugin add a tool that steers releases.
 *
 * @public
 */
export const capstanRolloutProvidersExtensionPoint =
  createExtensionPoint<CapstanRolloutProvidersExtensionPoint>({
    id: 'capstan.rollout-providers',
  });
