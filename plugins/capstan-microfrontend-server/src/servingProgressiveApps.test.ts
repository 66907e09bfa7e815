import {
  frontendClass,
  microFrontend,
  service,
  startServer,
  startService,
} from './__testUtils__/serverStack';

const webAppManifest = {
  name: 'Shop',
  start_url: '/',
  display: 'standalone',
  icons: [{ src: 'a.png', sizes: '48x48', type: 'image/png' }],
};
const ROUTE = {
  strategy: 'cache-first',
  method: 'GET',
  statuses: [0, 200, 201, 202, 204],
};
const FILES = [
  '/polyfea/app.webmanifest',
  '/polyfea/register.mjs',
  '/polyfea-caching.json',
  '/sw.mjs',
];

let server;
let web;
beforeAll(async () => {
  web = await startService();
  const addresses = [{ service: 'a/web', url: `http://${web.host}` }];
  server = await startServer({ proxy: { addresses } });
});
afterAll(async () => {
  await server.close();
  web.stop();
});

const holdApp = (id, pwa, ...more) =>
  server.hold(
    frontendClass(id, { progressiveWebApp: { webAppManifest, ...pwa } }),
    service('a/web'),
    ...more,
  );
const rules = () => server.json('/polyfea-caching.json');

it('has none of the files when it is off', async () => {
  server.hold(frontendClass());
  for (const path of FILES) expect((await server.get(path)).status).toBe(404);
  expect((await server.get('/')).body).not.toContain('register.mjs');
});

it('serves the files, and tells the page the interval and the scope', async () => {
  holdApp('shop', {
    serviceWorker: { polyfeaSWReconcileInterval: 5000, scope: '/app/' },
  });
  const [manifest, register, caching, worker] = await Promise.all(
    FILES.map(it => server.get(it)),
  );
  expect(JSON.parse(manifest.body)).toEqual(webAppManifest);
  expect(manifest.headers['content-type']).toBe('application/manifest+json');
  for (const { headers } of [manifest, register, caching])
    expect(headers['cache-control']).toBe('no-cache');
  expect(worker.headers).toMatchObject({
    'cache-control': 'no-store',
    'service-worker-allowed': '/app/',
  });
  expect(worker.body).toMatch(/^\/\*! Workbox[^]*Permission is hereby granted/);

  const { body } = await server.get('/');
  expect(body).toContain('app.webmanifest" crossorigin="use-credentials"');
  expect(body).toContain('"polyfea-sw-reconcile-interval" content="5000"');
  expect(body).toContain('"polyfea-sw-scope" content="/app/"');
});

it("lists the class's rules, then those of its proxied microfrontends", async () => {
  const serviceWorker = {
    preCache: [{ url: './a.js', revision: '1' }, { url: '../../x' }],
    cacheRoutes: [{ pattern: 'a' }, { pattern: 'b', absolutePattern: true }],
    interceptors: [{ name: 'theirs', moduleUrl: 'i.js', priority: 1 }],
  };
  const own = {
    preCache: [{ url: '/logo.png' }],
    cacheRoutes: [{ pattern: 'c' }],
    interceptors: [{ name: 'own', moduleUrl: '/own.js' }],
  };
  const theirs = [
    microFrontend('a/cart', { serviceWorker }),
    microFrontend('a/direct', { serviceWorker, proxy: false }),
  ];
  const prefix = 'polyfea/proxy/a/cart/h/';
  holdApp('shop', { serviceWorker: own }, ...theirs);
  expect(await rules()).toEqual({
    precache: [{ url: '/logo.png' }, { url: `${prefix}a.js`, revision: '1' }],
    routes: [
      { ...ROUTE, pattern: 'c', prefix: null },
      { ...ROUTE, pattern: 'a', prefix },
      { ...ROUTE, pattern: 'b', absolutePattern: true, prefix: null },
    ],
    interceptors: [
      { name: 'theirs', moduleUrl: `${prefix}i.js`, priority: 1 },
      ...own.interceptors,
    ],
  });

  holdApp(
    'shop',
    { serviceWorker: { ...own, noMicroFrontEndInterceptors: true } },
    ...theirs,
  );
  expect((await rules()).interceptors).toEqual(own.interceptors);
  expect((await server.get('/sw.mjs?probe=/other.js')).body).toBe('');
  holdApp('shop', {}, ...theirs);
  expect(await rules()).toEqual({ precache: [], routes: [], interceptors: [] });
});

it('lists them without a hash in v0.4, and not at all without cacheOptions', async () => {
  const cart = microFrontend('a/cart', {
    cacheBustingHash: undefined,
    cacheOptions: { preCache: [{ url: 'a.js' }] },
  });
  holdApp('a/shop', { cacheOptions: {} }, cart);
  expect(await rules()).toEqual({
    precache: [{ url: 'polyfea/proxy/a/cart/a.js' }],
    routes: [],
  });
  holdApp('a/shop', {}, cart);
  expect(await rules()).toBeNull();
});

it('adds the lists of precacheFromJson, keeping the last good one', async () => {
  holdApp(
    'shop',
    { serviceWorker: { precacheFromJson: `http://${web.host}/not-allowed` } },
    microFrontend('a/cart', { serviceWorker: { precacheFromJson: 'list' } }),
  );
  const precache = [
    { url: 'polyfea/proxy/a/cart/h/a.js' },
    { url: 'polyfea/proxy/a/cart/h/b.js', revision: '2' },
  ];
  for (const list of [
    '\ufeff["a.js", null, {"url": "b.js", "revision": "2"}]',
    '{}',
  ]) {
    web.answer = (_, response) => response.end(list);
    expect((await rules()).precache).toEqual(precache);
  }
  expect(web.requests.map(it => it.url)).toEqual(['/list', '/list']);
  expect(server.logger.warn.mock.calls).toEqual([
    [expect.stringContaining('allowedHosts')],
    [expect.stringContaining('not a JSON array')],
  ]);
});
