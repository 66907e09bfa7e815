import {
  coreServices,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import {
  capstanMicrofrontendServerExtensionPoint,
  microfrontendIndexServiceRef,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { startServer } from './listen';
import { ModuleChecks } from './ModuleChecks';
import { serverSettings } from './settings';

/**
 * Runs the microfrontend server beside the Capstan backend plugin, if
 * `capstan.microfrontends.server.enabled` is true.
 *
 * @public
 */
export const capstanModuleMicrofrontendServer = createBackendModule({
  pluginId: 'capstan',
  moduleId: 'microfrontend-server',
  register(env) {
    env.registerInit({
      deps: {
        config: coreServices.rootConfig,
        lifecycle: coreServices.lifecycle,
        logger: coreServices.logger,
        microfrontends: microfrontendIndexServiceRef,
        portal: capstanMicrofrontendServerExtensionPoint,
      },
      async init({ config, microfrontends, portal, ...services }) {
        const settings = serverSettings(config, process.env);
        if (!settings) return;
        await startServer(settings, microfrontends, services);
        const checks = new ModuleChecks(settings);
        services.lifecycle.addShutdownHook(() => checks.close());
        portal.setServer(checks);
      },
    });
  },
});
