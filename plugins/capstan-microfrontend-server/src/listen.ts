import type {
  LifecycleService,
  LoggerService,
} from '@backstage/backend-plugin-api';
import type {
  MicrofrontendCluster,
  MicrofrontendIndexService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { chooseBase } from '@capstan-gitops/core/microfrontends';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { loadBundles } from './bundles';
import { ClassRoutes } from './ClassRoutes';
import { OPEN_API } from './openApi';
import { PrecacheLists } from './PrecacheLists';
import { ModuleProxy } from './proxy/ModuleProxy';
import { file, plain, send, type Reply } from './Reply';
import { RequestHeaders } from './RequestHeaders';
import { servedCluster } from './servedCluster';
import type { ServerSettings } from './settings';

const IDLE_MS = 60_000;
/** Longer than ingresses keep theirs, so that they never reuse a closed connection. */
const KEEP_ALIVE_MS = 95_000;

interface ServerOptions {
  settings: ServerSettings;
  logger: LoggerService;
  /** The cluster's last known state, or nothing before it has been read. */
  cluster(): Pick<MicrofrontendCluster, 'registry'> | undefined;
}

const withHeader = (reply: Reply, name: string, value: string): Reply => ({
  ...reply,
  headers: { ...reply.headers, [name]: value },
});

/** Opens the server's own listener. It shares no middleware with Backstage's. */
export async function listen({ settings, logger, cluster }: ServerOptions) {
  const headers = new RequestHeaders(settings);
  const proxy = new ModuleProxy(settings.proxy);
  const lists = new PrecacheLists(proxy, logger);
  const routes = new ClassRoutes(await loadBundles(), headers, proxy, lists);

  async function answer(request: IncomingMessage): Promise<Reply> {
    const { url = '', method } = request;
    if (headers.usedPortalHostname(request))
      return plain(421, `This is the portal's hostname. Use ${settings.url}`);
    const hostname = headers.hostname(request);
    if (!hostname || !url.startsWith('/'))
      return plain(
        400,
        'The request needs a host, and a path that starts with /.',
      );
    if (method !== 'GET' && method !== 'HEAD')
      return withHeader(plain(405, 'Only GET and HEAD.'), 'allow', 'GET, HEAD');

    // Not parsed as a URL, which would resolve the dots that the proxy must see.
    const queryAt = `${url}?`.indexOf('?');
    const [path, query] = [url.slice(0, queryAt), url.slice(queryAt)];
    if (path === '/openapi')
      return file('application/json', JSON.stringify(OPEN_API));

    const registry = cluster()?.registry();
    if (!registry) {
      const message = `The cluster ${settings.cluster} has not been read yet.`;
      return withHeader(plain(503, message), 'retry-after', '2');
    }
    const chosen = chooseBase(registry, hostname, path);
    return chosen
      ? routes.answer({ ...chosen, request, registry, query })
      : plain(404, 'Microfrontend class not found');
  }

  const server = createServer(async (request, response) => {
    try {
      send(response, await answer(request));
    } catch (error) {
      logger.error(`The microfrontend server failed a request: ${error}`);
      response.destroy();
    }
  });
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  server.timeout = IDLE_MS + settings.proxy.timeoutSeconds * 1000;
  server.listen(settings.port, settings.listenHost);
  await once(server, 'listening').catch(error => {
    throw new Error(
      `The microfrontend server cannot listen on port ${settings.port}, which POLYFEA_WEB_SERVER_PORT changes: ${error.message}`,
    );
  });

  return {
    async close() {
      const closed = once(server.close(), 'close');
      // Downloads under way get their time to finish.
      const timer = setTimeout(
        () => server.closeAllConnections(),
        settings.proxy.timeoutSeconds * 1000,
      );
      await closed;
      clearTimeout(timer);
      proxy.close();
    },
  };
}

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
