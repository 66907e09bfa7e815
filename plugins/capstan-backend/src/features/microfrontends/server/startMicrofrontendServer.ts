import type {
  LifecycleService,
  LoggerService,
  RootConfigService,
} from '@backstage/backend-plugin-api';
import type {
  CapstanConfig,
  MicrofrontendIndexService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { lastKnown } from './lastKnown';
import { listen } from './listen';
import { serverSettings } from './settings';

/** Serves the shell, if that is switched on. Every replica does. */
export async function startMicrofrontendServer(services: {
  config: CapstanConfig;
  lifecycle: LifecycleService;
  logger: LoggerService;
  microfrontends: MicrofrontendIndexService;
  rootConfig: RootConfigService;
}) {
  const { config, lifecycle, logger, microfrontends, rootConfig } = services;
  const settings = serverSettings(config, rootConfig, process.env);
  if (!settings) return;
  const cluster = lastKnown(microfrontends, settings.cluster, logger);
  const server = await listen({ settings, logger, cluster });
  lifecycle.addShutdownHook(server.close);
  logger.info(
    `Serving the microfrontends of ${settings.cluster} on port ${settings.port}, for ${settings.url}`,
  );
}
