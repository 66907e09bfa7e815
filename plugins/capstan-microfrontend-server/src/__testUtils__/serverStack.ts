import { ConfigReader } from '@backstage/config';
import { readCapstanConfig } from '@capstan-gitops/backstage-plugin-capstan-node';
import { pathOf } from '@capstan-gitops/core';
import {
  evaluateRegistry,
  polyfeaKinds,
} from '@capstan-gitops/core/microfrontends';
import { freePort } from '@capstan-gitops/devcluster';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from '../listen';
import { serverSettings } from '../settings';

export const PORTAL = {
  app: { baseUrl: 'https://portal.test' },
  backend: { baseUrl: 'https://api.portal.test:7007' },
};

let age = 0;
const resource = kind => (id, spec) => {
  const [name, namespace] = id.split('/').reverse();
  const creationTimestamp = new Date(++age * 1000).toISOString();
  const metadata = { name, namespace, uid: `${age}`, creationTimestamp };
  return { kind, metadata, spec };
};

/** With a namespace in its id, it is of v0.4. */
export const frontendClass = (id = 'shop', spec = {}) =>
  resource('MicroFrontendClass')(id, { baseUri: '/', title: id, ...spec });

/** Of v0.11, unless `cacheBustingHash` is unset. */
export const microFrontend = (id, spec = {}) =>
  resource('MicroFrontend')(id, {
    frontendClass: 'shop',
    service: { name: 'web' },
    modulePath: 'main.js',
    cacheBustingHash: 'h',
    ...spec,
  });

export const webComponent = (id, spec = {}) =>
  resource('WebComponent')(id, {
    element: `x-${id.split('/')[1]}`,
    displayRules: [{}],
    ...spec,
  });

export const service = (id, spec = {}) => resource('Service')(id, spec);

export function settingsFrom(server, env = {}, portal: object = PORTAL) {
  const root = new ConfigReader({
    ...portal,
    capstan: {
      microfrontends: {
        server: {
          enabled: true,
          cluster: 'lab',
          url: 'http://shop.test',
          listenHost: '127.0.0.1',
          ...server,
        },
      },
    },
  });
  return serverSettings(root, env);
}

export function registryOf(objects) {
  const kinds = polyfeaKinds(readCapstanConfig(new ConfigReader({})).workloads);
  const read = ({ kind, project }) =>
    objects.filter(it => it.kind === kind).map(it => project(it));
  return evaluateRegistry({
    classes: read(kinds.classes),
    microFrontends: read(kinds.microFrontends),
    webComponents: read(kinds.webComponents),
    service(ref) {
      const found = objects.find(
        it => it.kind === 'Service' && pathOf(it.metadata) === pathOf(ref),
      );
      return found ? { state: 'found', ...found.spec } : { state: 'missing' };
    },
  });
}

/** A loopback server that records what it is asked. */
export async function startService() {
  const own = {
    requests: [] as http.IncomingMessage[],
    host: `127.0.0.1:${await freePort()}`,
    answer: undefined as http.RequestListener,
    reset() {
      own.requests = [];
      own.answer = (request, response) => response.end(request.url);
    },
  };
  const server = http.createServer((request, response) => {
    own.requests.push(request);
    own.answer(request, response);
  });
  own.reset();
  await once(server.listen(+own.host.split(':')[1], '127.0.0.1'), 'listening');
  return Object.assign(own, {
    stop: () => server.close().closeAllConnections(),
  });
}

/** The real listener, over objects that the test holds in place of a cluster. */
export async function startServer(config = {}) {
  const port = await freePort();
  const logger = { warn: jest.fn(), error: jest.fn() };
  let registry;
  const { close } = await listen({
    settings: settingsFrom(config, { POLYFEA_WEB_SERVER_PORT: `${port}` }),
    logger,
    cluster: () => registry && { registry: () => registry },
  });

  /** Sends the path and the headers exactly as given, which `fetch` would not. */
  async function get(path, headers = {}, options = {}) {
    const [response] = await once(
      http.get({
        host: '127.0.0.1',
        port,
        path,
        headers: { host: 'shop.test', ...headers },
        agent: false,
        ...options,
      }),
      'response',
    );
    const { statusCode: status } = response;
    return { status, headers: response.headers, body: await text(response) };
  }

  return {
    close,
    get,
    logger,
    port,
    json: async (path, headers = {}) =>
      JSON.parse((await get(path, headers)).body),
    hold: (...objects) => void (registry = registryOf(objects)),
  };
}
