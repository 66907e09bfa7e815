import { createBackend } from '@backstage/backend-defaults';
import {
  coreServices,
  createBackendPlugin,
  createServiceFactory,
} from '@backstage/backend-plugin-api';
import { ConfigReader } from '@backstage/config';
import { catalogServiceRef } from '@backstage/plugin-catalog-node';
import kubernetesPlugin from '@backstage/plugin-kubernetes-backend';
import { freePort } from '@capstan-gitops/devcluster';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  afterTest,
  CONFIG_MAPS,
  entry,
  proxyTo,
  recordingLogger,
  until,
} from '../mirror/__testUtils__/harness';
import { mirrorServiceRef } from '../mirror/service';
import { kubernetesModuleCapstanClusters } from '../mirror/stockLocatorsModule';

delete process.env.KUBECONFIG_PATH;
delete process.env.KUBERNETES_SERVICE_HOST;

const directory = mkdtempSync(join(tmpdir(), 'capstan-wiring-'));
afterAll(() => rmSync(directory, { recursive: true }));

const providing = (service, value) =>
  createServiceFactory({ service, deps: {}, factory: () => value });

async function boot(config, ...features) {
  const port = await freePort();
  const backendConfig = {
    baseUrl: `http://127.0.0.1:${port}`,
    listen: { host: '127.0.0.1', port },
    database: {
      client: 'better-sqlite3',
      connection: { directory },
      // Backstage never closes SQLite pools, and an open one keeps Jest running.
      knexConfig: {
        pool: { min: 0, idleTimeoutMillis: 50, reapIntervalMillis: 50 },
      },
    },
  };
  const backend = createBackend();
  let mirror;
  const user = createBackendPlugin({
    pluginId: 'user',
    register: env =>
      env.registerInit({
        deps: { service: mirrorServiceRef },
        async init({ service }) {
          mirror = service;
        },
      }),
  });
  for (const feature of [
    providing(
      coreServices.rootConfig,
      new ConfigReader({ backend: backendConfig, ...config }),
    ),
    providing(coreServices.rootLogger, recordingLogger()),
    user,
    ...features,
  ]) {
    backend.add(feature);
  }
  afterTest(() => backend.stop());
  await backend.start();
  return { backend, mirror };
}

it('stops start-up on a wrong config', async () => {
  await expect(boot({ capstan: { mirror: { pageSize: 0 } } })).rejects.toThrow(
    /capstan\.mirror\.pageSize/,
  );
});

it("takes the catalog locator's clusters from the stock plugin, and stops on shutdown", async () => {
  const server = await proxyTo({ url: '', caData: '' });
  server.stall();
  // A stand-in for the catalog, behind the real locator.
  const annotations = {
    'kubernetes.io/api-server': server.url,
    'kubernetes.io/api-server-certificate-authority': server.caData,
    'kubernetes.io/auth-provider': 'google',
  };
  const items = [{ metadata: { name: 'located', annotations } }];
  const clusterLocatorMethods = [
    { type: 'config', clusters: [entry(server, 'token')] },
    {
      type: 'catalog',
      dangerouslyAllowClusterUrls: ['127.0.0.1'],
    },
  ];
  const { backend, mirror } = await boot(
    {
      kubernetes: {
        serviceLocatorMethod: { type: 'multiTenant' },
        clusterLocatorMethods,
      },
    },
    providing(catalogServiceRef, { getEntities: async () => ({ items }) }),
    kubernetesPlugin,
    kubernetesModuleCapstanClusters,
  );
  await until(() =>
    expect(mirror.clusters()).toEqual([{ name: 'lab' }, { name: 'located' }]),
  );
  expect(mirror.supplierErrors()).toEqual([]);

  mirror.watch(CONFIG_MAPS);
  const pending = mirror
    .request('lab', { method: 'GET', path: '/version' })
    .catch(error => error.message);
  await backend.stop();
  expect(await pending).toMatch(/no longer watched/);
});
