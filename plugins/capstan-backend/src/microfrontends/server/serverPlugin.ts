import {
  coreServices,
  createBackendPlugin,
} from '@backstage/backend-plugin-api';
import { InputError } from '@backstage/errors';
import {
  capstanClustersExtensionPoint,
  type ClusterSupplier,
  microfrontendFleetServiceRef,
  mirrorServiceRef,
  readCapstanConfig,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { startMicrofrontendServer } from './startMicrofrontendServer';

/**
 * The microfrontend server alone, for a backend apart from the portal. It takes
 * the place of the whole plugin, and needs no database and no other plugin.
 *
 * @public
 */
export const capstanMicrofrontendServer = createBackendPlugin({
  pluginId: 'capstan',
  register(env) {
    const suppliers: ClusterSupplier[] = [];
    env.registerExtensionPoint(capstanClustersExtensionPoint, {
      addClusterSupplier: supplier => void suppliers.push(supplier),
    });
    env.registerInit({
      deps: {
        lifecycle: coreServices.lifecycle,
        logger: coreServices.logger,
        microfrontends: microfrontendFleetServiceRef,
        mirror: mirrorServiceRef,
        rootConfig: coreServices.rootConfig,
      },
      async init({ mirror, ...services }) {
        const config = readCapstanConfig(services.rootConfig);
        if (!config.microfrontends.server.enabled) {
          throw new InputError(
            'Invalid configuration. capstan.microfrontends.server.enabled: expected true, as this backend runs nothing else',
          );
        }
        for (const supplier of suppliers) mirror.addClusterSupplier(supplier);
        await startMicrofrontendServer({ ...services, config });
      },
    });
  },
});
