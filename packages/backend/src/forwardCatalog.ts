import {
  coreServices,
  createBackendPlugin,
} from '@backstage/backend-plugin-api';
import { request as send } from 'node:http';
import { pipeline } from 'node:stream';

const PATH = '/api/catalog';

/** Passes the catalog's routes on to its own process, as an ingress would. */
export const forwardCatalog = createBackendPlugin({
  pluginId: 'forward-catalog',
  register(env) {
    env.registerInit({
      deps: {
        discovery: coreServices.discovery,
        router: coreServices.rootHttpRouter,
      },
      async init({ discovery, router }) {
        const target = await discovery.getBaseUrl('catalog');
        router.use(PATH, (request, response, next) => {
          const { method, headers, url } = request;
          const path = PATH + url;
          const upstream = send(target, { method, headers, path }, answer => {
            response.writeHead(answer.statusCode ?? 502, answer.headers);
            pipeline(answer, response, () => {});
          });
          request.pipe(upstream).on('error', next);
        });
      },
    });
  },
});
