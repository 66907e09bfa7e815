import {
  freePort,
  installPolyfeaCrds,
  type KubeObject,
  parseManifests,
  repoPath,
  startModuleStandIn,
} from '@capstan-gitops/devcluster';
import { globSync, readFileSync } from 'node:fs';
import { browserStack } from './browserStack';

const read = (...path: string[]) => readFileSync(repoPath(...path), 'utf8');

/** The demo's class `shop`, its two microfrontends, and the components `storefront` and `cart` behind them. */
export const SHOP: KubeObject[] = [
  'storefront/namespace',
  'storefront/storefront',
  'storefront/shop-class',
  'storefront/shop-frame',
  'checkout/namespace',
  'checkout/cart',
  'checkout/shop-cart',
].flatMap(name => parseManifests(read('catalog/apps/staging', `${name}.yaml`)));

export const SHOP_CLASS = SHOP.find(it => it.kind === 'MicroFrontendClass');

/** `browserStack` with the demo's shop, the controller and the server. */
export function microfrontendStack() {
  const cwd = repoPath('catalog/microfrontends');
  /** What the Services serve, by `NAMESPACE/SERVICE/PATH`. Tests may add to it. */
  const files = Object.fromEntries(
    globSync('*/*/*', { cwd }).map(path => [path, read(cwd, path)]),
  );
  // These two are filled in before Backstage starts.
  const server = { enabled: true, cluster: 'production', url: '' };
  const env = {};
  let modules: Awaited<ReturnType<typeof startModuleStandIn>>;

  const stack = browserStack({
    optIn: ['microfrontend-controller'],
    config: {
      capstan: { microfrontends: { controller: { enabled: true }, server } },
    },
    env,
    async prepare(cluster) {
      await installPolyfeaCrds(cluster);
      await cluster.admin.apply(SHOP);
      modules = await startModuleStandIn(() => files);
      const port = await freePort();
      Object.assign(env, { POLYFEA_WEB_SERVER_PORT: `${port}` });
      Object.assign(server, {
        url: `http://localhost:${port}`,
        listenHost: '127.0.0.1',
        proxy: { addresses: modules.addresses },
      });
    },
  });
  afterAll(() => modules?.stop());

  return Object.assign(stack, {
    files,
    shellUrl: (path = '/') => server.url + path,

    /** Sets the namespaces that the class admits. The demo's are `storefront` and `checkout`. */
    admit: (...namespaces: string[]) =>
      stack.cluster.admin.patch(SHOP_CLASS, {
        spec: { namespacePolicy: { namespaces } },
      }),
  });
}
