import {
  coreServices,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import {
  kubernetesClusterSupplierExtensionPoint,
  type ClusterDetails,
} from '@backstage/plugin-kubernetes-node';
import { mirrorServiceRef } from './service';
import { readLocatorMethods, STOCK_LOCATORS } from '../clusters/locatorMethods';
import { podConnector } from '../clusters/pod';
import { stockCluster, type StockAuthOptions } from '../clusters/stockAuth';
import type { SuppliedCluster } from '../clusters/types';

/** Keeps a cluster, and so its cached token, while its details stay the same. */
function clusterConverter(options: StockAuthOptions) {
  let known = new Map<string, SuppliedCluster>();
  return (located: ClusterDetails[]) => {
    const before = known;
    known = new Map();
    return located.map(details => {
      const key = JSON.stringify(details);
      const cluster = before.get(key) ?? stockCluster(details, options);
      known.set(key, cluster);
      return cluster;
    });
  };
}

/**
 * Hands the mirror the clusters of the `gke` and `catalog` locators, which
 * only the stock Kubernetes backend can run.
 *
 * @public
 */
export const kubernetesModuleCapstanClusters = createBackendModule({
  pluginId: 'kubernetes',
  moduleId: 'capstan-clusters',
  register(env) {
    env.registerInit({
      deps: {
        auth: coreServices.auth,
        config: coreServices.rootConfig,
        logger: coreServices.logger,
        mirror: mirrorServiceRef,
        suppliers: kubernetesClusterSupplierExtensionPoint,
      },
      async init({ auth, config, logger, mirror, suppliers }) {
        const { clusters: configured } = readLocatorMethods(config);
        // The stock supplier repeats these, which the mirror already has.
        const isConfigured = ({ name, url }: ClusterDetails) =>
          configured.some(
            own => own.name === name.trim() && own.url === url.trim(),
          );
        const pod = podConnector(process.env);
        const convert = clusterConverter({ config, logger, pod });

        suppliers.addClusterSupplier(async ({ getDefault }) => {
          const stock = await getDefault();
          mirror.addClusterSupplier({
            name: STOCK_LOCATORS,
            async getClusters() {
              const credentials = await auth.getOwnServiceCredentials();
              const located = await stock.getClusters({ credentials });
              return convert(located.filter(one => !isConfigured(one)));
            },
          });
          return stock;
        });
      },
    });
  },
});
