import {
  coreServices,
  createBackendPlugin,
} from '@backstage/backend-plugin-api';
import { InputError } from '@backstage/errors';
import {
  microfrontendIndexServiceRef,
  mirrorServiceRef,
  readCapstanConfig,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { collectSuppliers } from '../../clusters/collectSuppliers';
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
    const addSuppliersTo = collectSuppliers(env);
    env.registerInit({
      deps: {
        lifecycle: coreServices.lifecycle,
        logger: coreServices.logger,
        microfrontends: microfrontendIndexServiceRef,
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
        addSuppliersTo(mirror);
        await startMicrofrontendServer({ ...services, config });
      },
    });
  },
});
