import type { ExecLimits } from './execPlugin';
import { kubeconfigSupplier } from './kubeconfigSupplier';
import {
  LOCATOR_METHODS,
  readLocatorMethods,
  STOCK_LOCATORS,
} from './locatorMethods';
import { stockCluster, type StockAuthOptions } from './stockAuth';
import type { ClusterSupplier, SuppliedCluster } from './types';

const fixed = (name: string, clusters: SuppliedCluster[]): ClusterSupplier => ({
  name,
  getClusters: async () => clusters,
});

/**
 * The suppliers that the config and the environment ask for. `fallback` is added
 * at the end of start-up, unless a module has added a supplier of that name.
 */
export function builtInSuppliers(
  options: StockAuthOptions & { kubeconfigPath?: string; exec: ExecLimits },
): { suppliers: ClusterSupplier[]; fallback?: ClusterSupplier } {
  const { clusters, otherTypes } = readLocatorMethods(options.config);
  const kubeconfigPath = options.kubeconfigPath?.trim();
  const suppliers: ClusterSupplier[] = [];

  if (clusters.length > 0) {
    const configured = clusters.map(details => stockCluster(details, options));
    suppliers.push(fixed(LOCATOR_METHODS, configured));
  }
  if (kubeconfigPath) {
    suppliers.push(kubeconfigSupplier(kubeconfigPath, options.exec));
  }
  if (otherTypes.length > 0) {
    const missing = new Error(
      `Clusters located by ${otherTypes.join(' and ')} are not watched. Add the Kubernetes backend plugin and kubernetesModuleCapstanClusters to this backend`,
    );
    const getClusters = () => Promise.reject(missing);
    return { suppliers, fallback: { name: STOCK_LOCATORS, getClusters } };
  }
  if (suppliers.length === 0 && options.pod) {
    const own = { name: 'in-cluster', connect: options.pod };
    suppliers.push(fixed('The in-cluster config', [own]));
  }
  return { suppliers };
}
