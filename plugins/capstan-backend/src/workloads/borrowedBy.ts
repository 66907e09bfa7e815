import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Workload } from '@capstan-gitops/core';

/** The workload whose pod template this one runs. */
export function borrowedBy({
  object,
  workload,
}: {
  object: ObjectRef;
  workload?: Pick<Workload, 'declaration'>;
}): ObjectRef | undefined {
  const ref = workload?.declaration.workloadRef;
  // Lenders are hidden, so a workload that named its own kind could hide itself.
  return ref && ref.kind !== object.kind
    ? { cluster: object.cluster, namespace: object.namespace, ...ref }
    : undefined;
}
