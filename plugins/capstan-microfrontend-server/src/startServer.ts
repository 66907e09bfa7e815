import type {
  LifecycleService,
  LoggerService,
} from '@backstage/backend-plugin-api';
import type { MicrofrontendIndexService } from '@capstan-gitops/backstage-plugin-capstan-node';
import { listen } from './listen';
import { servedCluster } from './servedCluster';
import type { ServerSettings } from './settings';

/** Listens until the backend stops. Every replica serves. */
export async function startServer(
  settings: ServerSettings,
  microfrontends: MicrofrontendIndexService,
  { lifecycle, logger }: { lifecycle: LifecycleService; logger: LoggerService },
): Promise<void> {
  const cluster = servedCluster(microfrontends, settings.cluster, logger);
  const server = await listen({ settings, logger, cluster });
  lifecycle.addShutdownHook(server.close);
  logger.info(
    `Serving the microfrontends of ${settings.cluster} on port ${settings.port}, for ${settings.url}`,
  );
}
