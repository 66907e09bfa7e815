import { createExtensionPoint } from '@backstage/backend-plugin-api';
import type { WorkloadKind } from '@capstan-gitops/core';

/** @public */
export interface CapstanWorkloadKindsExtensionPoint {
  addWorkloadKind(kind: WorkloadKind): void;
}

/**
 * Lets a module of the `capstan` plugin add kinds whose objects can be placements.
 *
 * @public
 */
export const capstanWorkloadKindsExtensionPoint =
  createExtensionPoint<CapstanWorkloadKindsExtensionPoint>({
    id: 'capstan.workload-kinds',
  });
