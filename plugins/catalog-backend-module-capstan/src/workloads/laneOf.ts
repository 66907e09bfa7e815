import type { Claim } from '@capstan-gitops/core';

/** Whose turn work for a workload takes. A workload cannot choose it, unlike its own owner. */
export function laneOf({ inherited, object }: Claim): string {
  return inherited.owner ?? `namespace ${object.namespace}`;
}
