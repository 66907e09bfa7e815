import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Workload } from '@capstan-gitops/core';

/** The workload whose pod template a Rollout borrows. */
export function borrowedBy({
  object,
  workload,
}: {
  object: ObjectRef;
  workload?: Pick<Workload, 'declaration'>;
}): ObjectRef | undefined {
  const ref = workload?.declaration.workloadRef;
  // A Rollout that named a Rollout could otherwise hide it, or itself.
  return ref && ref.kind !== 'Rollout'
    ? { cluster: object.cluster, namespace: object.namespace, ...ref }
    : undefined;
}
