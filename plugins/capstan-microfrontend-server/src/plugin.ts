import {
  coreServices,
  createBackendPlugin,
} from '@backstage/backend-plugin-api';
import { InputError } from '@backstage/errors';
import {
  capstanClustersExtensionPoint,
  MicrofrontendIndexService,
  mirrorServiceRef,
  readCapstanConfig,
  type ClusterSupplier,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { startServer } from './listen';
import { serverSettings } from './settings';

/**
 * The microfrontend server alone, for a backend apart from the portal. It replaces
 * the Capstan backend plugin there, and needs no database and no other plugin.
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
        config: coreServices.rootConfig,
        lifecycle: coreServices.lifecycle,
        logger: coreServices.logger,
        mirror: mirrorServiceRef,
      },
      async init({ config, mirror, ...services }) {
        const settings = serverSettings(config, process.env);
        if (!settings) {
          throw new InputError(
            'Invalid configuration. capstan.microfrontends.server.enabled: expected true, as this backend runs nothing else',
          );
        }
        for (const it of suppliers) mirror.addClusterSupplier(it);
        // The shared index would start the graph, which needs the right to watch every workload.
        const microfrontends = new MicrofrontendIndexService(
          mirror,
          readCapstanConfig(config),
          services.logger,
        );
        await startServer(settings, microfrontends, services);
      },
    });
  },
});
