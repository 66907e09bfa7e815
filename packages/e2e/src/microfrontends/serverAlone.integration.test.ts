import {
  type Backstage,
  type ControlPlane,
  describeWithFixtures,
  fixturesPath,
  freePort,
  installPolyfeaCrds,
  startBackstage,
  startControlPlane,
  startModuleStandIn,
  waitFor,
} from '@capstan-gitops/devcluster';
import { readFileSync } from 'node:fs';

const polyfea = (kind: string, name: string, spec: object) => ({
  apiVersion: 'polyfea.github.io/v1alpha1',
  kind,
  metadata: { name, namespace: 'default' },
  spec,
});
const SERVICE = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'web', namespace: 'default' },
  spec: { ports: [{ port: 80 }] },
};

let cluster: ControlPlane;
let backend: Backstage;
let modules: Awaited<ReturnType<typeof startModuleStandIn>>;
let shell: string;

async function get(path: string, headers = {}) {
  const response = await fetch(shell + path, { headers });
  return {
    status: response.status,
    body: await response.text(),
    headers: response.headers,
  };
}
const untilStatus = (path: string, status: number) =>
  waitFor(async () => expect((await get(path)).status).toBe(status), {
    timeoutMs: 90_000,
  });

beforeAll(async () => {
  cluster = await startControlPlane({ name: 'lab' });
  modules = await startModuleStandIn(() => ({ 'default/web/main.js': '1' }));
  await installPolyfeaCrds(cluster, 'namespaced-class');
  await cluster.admin.apply([
    SERVICE,
    polyfea('MicroFrontendClass', 'shop', { baseUri: '/', title: 'Old' }),
    polyfea('MicroFrontend', 'cart', {
      frontendClass: 'shop',
      service: { name: 'web' },
      modulePath: 'main.js',
      cacheStrategy: 'cache',
      cacheControl: 'max-age=60',
    }),
  ]);
  const clusters = [cluster.locatorEntry((await cluster.capstanToken()).token)];
  const port = await freePort();
  shell = `http://localhost:${port}`;
  const server = {
    enabled: true,
    cluster: 'lab',
    url: shell,
    listenHost: '127.0.0.1',
    trustedProxies: ['127.0.0.1'],
    proxy: { addresses: modules.addresses },
  };
  backend = await startBackstage({
    serverOnly: true,
    env: { POLYFEA_WEB_SERVER_PORT: `${port}` },
    config: {
      kubernetes: { clusterLocatorMethods: [{ type: 'config', clusters }] },
      capstan: { microfrontends: { server } },
    },
  });
});

afterAll(async () => {
  await backend?.stop();
  await Promise.all([modules?.stop(), cluster?.stop()]);
});

describe('a backend with only the microfrontend server', () => {
  const oldModule = '/polyfea/proxy/default/cart/main.js';

  it('serves v0.4, with no portal and no controller', async () => {
    await untilStatus(oldModule, 200);
    const { body, headers } = await get(oldModule);
    expect([body, headers.get('cache-control')]).toEqual(['1', 'max-age=60']);
    expect((await backend.fetch('/api/catalog/entities')).status).toBe(404);
    expect((await backend.fetch('/api/capstan/clusters')).status).toBe(404);
  });

  it('stops proxying, even from its cache, when the Service goes', async () => {
    await cluster.admin.delete(SERVICE);
    await untilStatus(oldModule, 404);
    expect((await get('/')).status).toBe(200);
  });

  it('follows a change to the other set of CRDs', async () => {
    await cluster.kubectl(['delete', 'crd', '--all']);
    await untilStatus('/', 404);
    await installPolyfeaCrds(cluster, 'cluster-class');
    await waitFor(() =>
      cluster.admin.request(
        'POST',
        '/apis/polyfea.github.io/v1alpha1/microfrontendclasses',
        {
          body: polyfea('MicroFrontendClass', 'shop', {
            baseUri: '/',
            title: 'New',
          }),
        },
      ),
    );
    await untilStatus('/', 200);
    expect((await get('/')).body).toMatch(/<title>New<[^]*importmap/);
  });

  describeWithFixtures("Polyfea's display rules", () => {
    it('give the same elements over HTTP', async () => {
      const { cases } = JSON.parse(
        readFileSync(fixturesPath('polyfea/display-rules.json'), 'utf8'),
      );
      await cluster.admin.apply(
        cases.map(({ rules: displayRules }, index) =>
          polyfea('WebComponent', `case-${index}`, {
            element: `case-${index}`,
            displayRules,
          }),
        ),
      );
      await waitFor(async () => {
        for (const [index, { name, request, expected }] of cases.entries()) {
          const { contextName, path, roles } = request;
          const { body } = await get(
            `/polyfea/context-area/${encodeURIComponent(contextName)}?${new URLSearchParams({ path })}`,
            { 'x-auth-request-roles': roles.join() },
          );
          expect([name, body.includes(`"case-${index}"`)]).toEqual([
            name,
            expected,
          ]);
        }
      });
    });
  });

  it('serves the last known state in an outage, and says 503 if it starts in one', async () => {
    const before = backend.logs().length;
    await cluster.stopApiServer();
    await waitFor(() =>
      /microfrontendclasses.*stale/.test(backend.logs().slice(before)),
    );
    expect((await get('/')).status).toBe(200);

    await backend.restart();
    expect((await get('/')).status).toBe(503);
  });
});
