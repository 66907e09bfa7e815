import type { BackendPluginRegistrationPoints } from '@backstage/backend-plugin-api';
import {
  capstanClustersExtensionPoint,
  type ClusterSupplier,
  type MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';

/** Lets modules add clusters. Returns the function that hands their suppliers to the mirror. */
export function collectSuppliers(
  env: BackendPluginRegistrationPoints,
): (mirror: MirrorService) => void {
  const suppliers: ClusterSupplier[] = [];
  env.registerExtensionPoint(capstanClustersExtensionPoint, {
    addClusterSupplier: supplier => void suppliers.push(supplier),
  });
  return mirror => {
    for (const supplier of suppliers) mirror.addClusterSupplier(supplier);
  };
}
