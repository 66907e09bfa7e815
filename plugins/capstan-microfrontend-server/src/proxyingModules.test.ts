import { freePort } from '@capstan-gitops/devcluster';
import {
  frontendClass,
  microFrontend,
  service,
  startServer,
  startService,
} from './__testUtils__/serverStack';

const CART = '/polyfea/proxy/a/cart/h';
const OLD_CART = '/polyfea/proxy/a/cart';

let server;
let web;
let allowed;
let stranger;

beforeAll(async () => {
  web = await startService();
  allowed = await startService();
  stranger = await startService();
  server = await startServer({
    proxy: {
      allowedHosts: [allowed.host],
      maxMegabytes: 0.01,
      addresses: [
        { service: 'a/web', url: `http://${web.host}/root` },
        {
          service: 'a/web',
          port: 81,
          url: `http://127.0.0.1:${await freePort()}`,
        },
      ],
    },
  });
});
beforeEach(() => [web, allowed, stranger].forEach(it => it.reset()));
afterAll(async () => {
  await server.close();
  [web, allowed, stranger].forEach(it => it.stop());
});

const holdCart = (spec = {}, ...more) =>
  server.hold(
    frontendClass(),
    service('a/web'),
    microFrontend('a/cart', spec),
    ...more,
  );
const holdOldCart = spec =>
  server.hold(
    frontendClass('platform/shop'),
    service('a/web'),
    microFrontend('a/cart', { cacheBustingHash: undefined, ...spec }),
  );
const statusOf = async path => (await server.get(path)).status;

it('drops the hash, and keeps the path and the query', async () => {
  holdCart();
  const { body } = await server.get(
    `${OLD_CART}/any/@x%2Fy/a%20b..js?v=1&u=../%2F`,
  );
  expect(body).toBe('/root/@x%2Fy/a%20b..js?v=1&u=../%2F');
  holdOldCart({});
  expect((await server.get(`${OLD_CART}/lib/a.js`)).body).toBe(
    '/root/lib/a.js',
  );
});

it('relays the answer, but no cookies or credentials either way', async () => {
  holdCart();
  web.answer = (_, response) =>
    response
      .writeHead(418, {
        'content-type': 'text/css',
        'cache-control': 'max-age=5',
        'x-build': '7',
        'set-cookie': 'a=b',
        'www-authenticate': 'Basic',
        'service-worker-allowed': '/',
        'clear-site-data': '"*"',
      })
      .end('tea');
  const answer = await server.get(`${CART}/a.css`, {
    accept: 'text/css',
    cookie: 'a=b',
    authorization: 'Bearer test',
    'x-auth-request-user': 'ada',
  });
  expect(answer).toEqual({
    status: 418,
    body: 'tea',
    headers: {
      'content-type': 'text/css',
      'cache-control': 'max-age=5',
      'x-build': '7',
      'content-length': '3',
      connection: 'close',
      date: expect.any(String),
    },
  });
  expect(web.requests[0].headers).toEqual({
    accept: 'text/css',
    host: web.host,
    connection: 'keep-alive',
  });
});

it.each([
  '../x',
  'a/../../x',
  '%2e%2E/x',
  '..%2fx',
  '..\\x',
  '..%5cx',
  '%252e%252e%252fx',
  '..;/x',
  '..%3f',
  '..#',
  '.%09./x',
  '%c0%ae%c0%ae/x',
  '%u002e%u002e/x',
  '%ef%bc%8e%ef%bc%8e/x',
  'a%00.js',
])('refuses the path %s', async path => {
  holdCart();
  expect(await statusOf(`${CART}/${path}`)).toBe(400);
  expect(web.requests).toEqual([]);
});

it('takes a path that looks like a host as a path', async () => {
  holdCart();
  const { body } = await server.get(`${CART}///${stranger.host}/x`);
  expect(body).toBe(`/root///${stranger.host}/x`);
});

it('serves only what this class serves', async () => {
  server.hold(
    frontendClass('shop', {
      namespacePolicy: { from: 'FromNamespaces', namespaces: ['a'] },
    }),
    frontendClass('other', { baseUri: '/other' }),
    service('a/web'),
    microFrontend('a/cart'),
    microFrontend('a/lost', { service: { name: 'absent' } }),
    microFrontend('b/cart', { service: { name: 'web', namespace: 'a' } }),
  );
  for (const id of ['a/lost', 'b/cart', 'a/absent', 'a'])
    expect(await statusOf(`/polyfea/proxy/${id}/h/main.js`)).toBe(404);
  expect(await statusOf(`/other${CART}/main.js`)).toBe(404);
  expect(await statusOf(`${CART}/main.js`)).toBe(200);
});

it('serves nothing that says `proxy: false`', async () => {
  const staticPaths = [
    { kind: 'script', path: './yes.js?v=1' },
    { kind: 'script', path: 'no.js', proxy: false },
  ];
  const statuses = () =>
    Promise.all(
      ['main.js', 'chunk.js', 'yes.js', 'no.js', '/n%6f.js'].map(path =>
        statusOf(`${CART}/${path}`),
      ),
    );
  holdCart({ staticPaths });
  expect(await statuses()).toEqual([200, 200, 200, 404, 404]);
  holdCart({ staticPaths, proxy: false });
  expect(await statuses()).toEqual([404, 404, 200, 404, 404]);
});

it('goes outside the cluster only to allowed hosts, by uri or by ExternalName', async () => {
  for (const [{ host }, status] of [
    [allowed, 200],
    [stranger, 403],
  ]) {
    const [externalName, port] = host.split(':');
    holdCart({ service: { uri: `http://${host}/v1` } });
    expect(await statusOf(`${CART}/a.js`)).toBe(status);
    holdCart(
      { service: { name: 'alias', port: Number(port) } },
      service('a/alias', { externalName }),
    );
    expect(await statusOf(`${CART}/a.js`)).toBe(status);
  }
  expect(allowed.requests.map(it => it.url)).toEqual(['/v1/a.js', '/a.js']);
  expect(stranger.requests).toEqual([]);
});

it('refuses a Service under another domain', async () => {
  holdCart({ service: { name: 'web', domain: 'other.test' } });
  expect(await statusOf(`${CART}/a.js`)).toBe(403);
});

it('passes a redirect on only if it stays in the service', async () => {
  holdCart();
  const redirected = location => {
    web.answer = (_, response) => response.writeHead(302, { location }).end();
    return server.get(`${CART}/lib/a.js?v=1`);
  };
  expect(await redirected('b.js?v=2')).toMatchObject({
    status: 302,
    headers: { location: `${CART}/lib/b.js?v=2` },
  });
  for (const location of [
    `//${stranger.host}/root/`,
    `http://${allowed.host}/`,
    '/rooted',
    '../../x',
  ]) {
    const { status, headers } = await redirected(location);
    expect([status, headers.location]).toEqual([502, undefined]);
  }
  expect([...stranger.requests, ...allowed.requests]).toEqual([]);
});

it('gives an error, and no part, of what is too large, cut short or unreachable', async () => {
  holdCart();
  const answers = [
    [
      502,
      response => response.writeHead(200, { 'content-length': 1e9 }).write('a'),
    ],
    [502, response => response.write('a'.repeat(20_000))],
    [500, response => response.write('a', () => response.destroy())],
  ];
  for (const [status, answer] of answers) {
    web.answer = (_, response) => answer(response);
    expect(await statusOf(`${CART}/a.js`)).toBe(status);
  }
  holdCart({ service: { name: 'web', port: 81 } });
  expect(await server.get(`${CART}/a.js`)).toMatchObject({
    status: 500,
    body: 'The service cannot be reached (ECONNREFUSED).',
  });
});

it('gives up on a response that never ends', async () => {
  const hasty = await startServer({
    proxy: { timeoutSeconds: 0.1, allowedHosts: [web.host] },
  });
  hasty.hold(
    frontendClass(),
    microFrontend('a/cart', { service: { uri: `http://${web.host}` } }),
  );
  web.answer = (_, response) => response.write('a');
  const status = (await hasty.get(`${CART}/a.js`)).status;
  await hasty.close();
  expect(status).toBe(504);
});

it.each([
  [{ cacheStrategy: 'none', cacheControl: 'max-age=600' }, 200, 'no-store', 2],
  [
    { cacheStrategy: 'cache', cacheControl: 'max-age=600' },
    200,
    'max-age=600',
    1,
  ],
  [{ cacheStrategy: 'cache', cacheControl: 'max-age=600' }, 404, 'no-store', 2],
  [
    { cacheStrategy: 'cache', cacheControl: 'private, max-age=600' },
    200,
    'private, max-age=600',
    2,
  ],
  [{ cacheStrategy: 'cache', cacheControl: '☃' }, 200, 'max-age=900', 1],
  [{ cacheStrategy: 'cache' }, 200, 'max-age=900', 1],
  [{}, 200, 'max-age=900', 2],
])(
  'with %j and a %s says %s, after %s fetches',
  async (spec, status, expected, fetches) => {
    holdOldCart(spec);
    web.answer = (_, response) =>
      response.writeHead(status, { 'cache-control': 'max-age=900' }).end('a');
    await server.get(`${OLD_CART}/a.js`);
    expect(await server.get(`${OLD_CART}/a.js`)).toMatchObject({
      status,
      body: 'a',
      headers: { 'cache-control': expected },
    });
    expect(web.requests).toHaveLength(fetches);
  },
);
