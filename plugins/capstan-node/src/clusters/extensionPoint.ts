import { createExtensionPoint } from '@backstage/backend-plugin-api';
import type { ClusterSupplier } from './types';

/** @public */
export interface CapstanClustersExtensionPoint {
  addClusterSupplier(supplier: ClusterSupplier): void;
}

/**
 * Lets a module of the `capstan` plugin add clusters to the mirror.
 *
 * @public
 */
export const capstanClustersExtensionPoint =
  createExtensionPoint<CapstanClustersExtensionPoint>({
    id: 'capstan.clusters',
  });
