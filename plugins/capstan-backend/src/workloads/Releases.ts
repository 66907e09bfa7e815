import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { SteeringChange } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { RolloutStatus, Workload } from '@capstan-gitops/core';

/** What the deployments feature tells the others of each steered workload's release. It answers from memory. */
export interface Releases {
  /**
   * Nothing for a workload that no object steers, and `failed` if its provider throws.
   * `uid` is the steering object's.
   */
  statusOf(
    object: ObjectRef,
    workload: Workload,
  ): (RolloutStatus & { uid: string }) | 'failed' | undefined;
  /** Tells of changes to steering objects, and to all else that a status was read from. Returns the function that unsubscribes. */
  onChange(listener: (change: SteeringChange) => void): () => void;
}
