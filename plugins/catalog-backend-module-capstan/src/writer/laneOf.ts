import type { Claim } from '@capstan-gitops/core';

/** The queue that a workload's writes and file reads wait in. A workload cannot choose it, as it can its owner. */
export function laneOf({ inherited, object }: Claim): string {
  return inherited.owner ?? `namespace ${object.namespace}`;
}
