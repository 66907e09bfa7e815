import {
  frontendClass,
  microFrontend,
  service,
  startServer,
  webComponent,
} from './__testUtils__/serverStack';

let server;
beforeAll(async () => (server = await startServer()));
afterAll(() => server.close());

const titleAt = async (path, host = 'shop.test') =>
  /<title>(.*)<\/title>/.exec((await server.get(path, { host })).body)?.[1];
const area = '/polyfea/context-area/main?path=./';

it('says 503 until the cluster is read, and 404 where there is no class', async () => {
  expect(await server.get('/')).toMatchObject({
    status: 503,
    headers: { 'retry-after': '2' },
  });
  server.hold();
  for (const path of ['/', area, '/polyfea/proxy/a/b/h/c.js', '/sw.mjs'])
    expect((await server.get(path)).status).toBe(404);
  expect(await server.json('/openapi')).toHaveProperty('openapi');
});

it.each([
  { host: 'portal.test' },
  { host: 'PORTAL.test.:8082' },
  { host: 'api.portal.test' },
  { 'x-forwarded-host': 'shop.test, portal.test' },
])("refuses the portal's hostname in %j", async headers => {
  server.hold(frontendClass());
  expect((await server.get('/', headers)).status).toBe(421);
});

it.each([
  ['/app', 'shop.test', 'app'],
  ['/app/x?y=/app/admin/', 'shop.test', 'app'],
  ['/apple', 'shop.test', 'root'],
  ['/app/admin/users', 'shop.test', 'admin'],
  ['/', 'Example.com:8443', 'hosted'],
  ['/app', 'example.com', 'app'],
  ['/de/x', 'example.org', 'german'],
  ['/de/x', 'shop.test', 'root'],
  ['/broken', 'shop.test', 'root'],
])('gives %s on %s to the class %s', async (path, host, expected) => {
  server.hold(
    frontendClass('root'),
    frontendClass('latecomer'),
    frontendClass('app', { baseUri: 'app' }),
    frontendClass('admin', { baseUri: '/app/admin/' }),
    frontendClass('hosted', { baseUri: 'https://example.com' }),
    frontendClass('german', { baseUri: 'https://example.org/de' }),
    frontendClass('broken', { baseUri: 'ftp://shop.test/broken' }),
  );
  expect(await titleAt(path, host)).toBe(expected);
});

it("lets no class take another's routes", async () => {
  server.hold(frontendClass(), frontendClass('other', { baseUri: '/polyfea' }));
  const { body } = await server.get('/polyfea/boot.mjs');
  expect(body).toMatch(/^\/\*! @polyfea\/core[^]*Apache[^]*polyfea-context/);
});

it('keeps text as text, and has a fresh nonce in the page and the policy', async () => {
  const markup = '"></title><script>$&';
  server.hold(
    frontendClass('shop', {
      baseUri: '//app',
      title: markup,
      cspHeader:
        "script-src 'nonce-{NONCE_VALUE}';\nstyle-src 'nonce-{NONCE_VALUE}'\n",
      extraMetaTags: [{ name: markup, content: markup }],
    }),
  );
  const nonces = [];
  for (const path of ['/app', '/app/x']) {
    const { body, headers } = await server.get(path);
    const [, nonce] = /name="csp-nonce" content="([^"]{20,})"/.exec(body);
    nonces.push(nonce);
    const safe = '&quot;&gt;&lt;/title&gt;&lt;script&gt;$&amp;';
    expect(body).toContain(`<base href="/app/">\n<title>${safe}</title>`);
    expect(body).toContain(`<meta name="${safe}" content="${safe}">`);
    expect(body).toContain(`src="./polyfea/boot.mjs" nonce="${nonce}"`);
    expect(headers['content-security-policy']).toBe(
      `script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'`,
    );
  }
  expect(nonces[0]).not.toBe(nonces[1]);
});

it('sends the extra headers that HTTP can carry, on all but static-config', async () => {
  const extraHeaders = [
    ['X-Team', 'a'],
    ['x-team', 'b'],
    ['bad name', 'x'],
    ['X-Split', 'a\r\nSet-Cookie: b=c'],
    ['X-Snow', '☃'],
    ['Content-Length', '1'],
    ['Content-Type', 'image/png'],
    ['Content-Security-Policy', 'none'],
  ].map(([name, value]) => ({ name, value }));
  server.hold(frontendClass('shop', { extraHeaders }));

  const { headers, body } = await server.get('/');
  expect(body).toContain('</html>');
  expect(headers).toMatchObject({
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': expect.stringMatching(/^default-src/),
    'x-split': 'a Set-Cookie: b=c',
  });
  for (const path of ['/', area, '/polyfea/boot.mjs'])
    expect((await server.get(path)).headers['x-team']).toBe('a, b');
  const refused = await server.get('/polyfea/static-config');
  expect(refused).toMatchObject({ status: 501, body: 'Not implemented' });
  expect(refused.headers).not.toHaveProperty('x-team');
});

it('merges the import maps of what is served, the oldest winning', async () => {
  server.hold(
    frontendClass('shop', {
      namespacePolicy: { from: 'FromNamespaces', namespaces: ['a', 'b'] },
    }),
    ...['a', 'b', 'c'].map(namespace => service(`${namespace}/web`)),
    microFrontend('c/rejected', { importMap: { optional: { lit: 'no.js' } } }),
    microFrontend('b/old', { importMap: { optional: { lit: './lit.js' } } }),
    microFrontend('a/new', {
      importMap: {
        optional: { lit: 'no.js', '</script>': 'https://cdn.test/x.js' },
        scoped: { lit: 'lit2.js' },
      },
    }),
  );
  const { body } = await server.get('/');
  const [, map] = /type="importmap"[^>]*>(.*?)<\/script>/.exec(body);
  expect(JSON.parse(map)).toEqual({
    imports: {
      lit: './polyfea/proxy/b/old/h/lit.js',
      '</script>': 'https://cdn.test/x.js',
    },
    scopes: {
      './polyfea/proxy/a/new/': { lit: './polyfea/proxy/a/new/h/lit2.js' },
    },
  });

  server.hold(frontendClass('a/shop'));
  expect((await server.get('/')).body).not.toContain('importmap');
});

it.each([
  ['/polyfea/context-area/main', 400],
  [`${area}&take=two`, 400],
  [`${area}${'a'.repeat(3000)}`, 400],
  ['/polyfea/context-area/%ff?path=./', 400],
  ['/polyfea/other', 404],
  [`${area}&take=-1`, 200],
  [`${area}&take=`, 200],
])('answers %.50s with %s', async (path, status) => {
  server.hold(frontendClass());
  expect((await server.get(path)).status).toBe(status);
});

it('answers only GET and HEAD, and revalidates its scripts', async () => {
  server.hold(frontendClass());
  expect((await server.get('/', {}, { method: 'POST' })).status).toBe(405);
  const boot = '/polyfea/boot.mjs';
  const { headers } = await server.get(boot, {}, { method: 'HEAD' });
  const again = await server.get(boot, { 'if-none-match': headers.etag });
  expect(again.status).toBe(304);
});

describe('a context area', () => {
  it('has the elements, and all that they need', async () => {
    server.hold(
      frontendClass(),
      service('a/web'),
      service('b/web'),
      microFrontend('b/cart', { modulePath: '/lib.js' }),
      microFrontend('b/cdn', {
        service: { uri: 'https://cdn.test/v1/' },
        proxy: false,
        dependsOn: ['cart'],
        staticPaths: [
          { kind: 'stylesheet', path: 'a.css', waitOnLoad: true },
          { kind: 'script', path: 'b.js', proxy: false },
        ],
      }),
      microFrontend('a/cart', { dependsOn: ['cdn'] }),
      microFrontend('a/needy', { dependsOn: ['absent'] }),
      webComponent('a/needy', { microFrontend: { name: 'needy' } }),
      webComponent('a/typo', { displayRules: [{ allOf: [{ path: '(' }] }] }),
      webComponent('a/cart', {
        microFrontend: { name: 'cart' },
        priority: 1,
        style: [{ name: 'color', value: 'red' }],
        attributes: [
          { name: 'max', value: 3 },
          { name: 'src', microfrontendPath: { path: 'x.json' } },
        ],
      }),
      webComponent('a/native', {
        attributes: [{ name: 'src', microfrontendPath: { path: 'x' } }],
      }),
    );
    const resource = { attributes: {}, waitOnLoad: false };
    expect(await server.json(area)).toEqual({
      elements: [
        {
          tagName: 'x-cart',
          microfrontend: 'a/cart',
          attributes: { max: '3', src: './polyfea/proxy/a/cart/h/x.json' },
          style: { color: 'red' },
        },
        { tagName: 'x-native', attributes: {}, style: {} },
      ],
      microfrontends: {
        'a/cart': {
          module: './polyfea/proxy/a/cart/h/main.js',
          dependsOn: ['cdn'],
          resources: [],
        },
        cdn: {
          module: 'https://cdn.test/v1/main.js',
          dependsOn: ['cart'],
          resources: [
            {
              ...resource,
              kind: 'stylesheet',
              href: './polyfea/proxy/b/cdn/h/a.css',
              waitOnLoad: true,
            },
            { ...resource, kind: 'script', href: 'https://cdn.test/v1/b.js' },
          ],
        },
        cart: {
          module: './polyfea/proxy/b/cart/h/lib.js',
          dependsOn: [],
          resources: [],
        },
      },
    });
    expect((await server.json(`${area}&take=1`)).elements).toHaveLength(1);
  });

  it.each([
    [[], 0],
    [['127.0.0.2', '10.0.0.0/8', '::1'], 0],
    [['127.0.0.1'], 1],
    [['127.0.0.0/8'], 1],
  ])(
    'with the trusted proxies %j shows %s by role',
    async (trustedProxies, count) => {
      const own = await startServer({ trustedProxies });
      try {
        own.hold(
          frontendClass('shop', { rolesHeader: 'X-Groups' }),
          frontendClass('hosted', { baseUri: 'https://example.com' }),
          webComponent('a/admin', {
            displayRules: [{ allOf: [{ role: 'admin' }] }],
          }),
        );
        const { elements } = await own.json(area, {
          'x-groups': ['reader', 'writer , admin'],
          'x-forwarded-for': '10.0.0.1',
        });
        expect(elements).toHaveLength(count);
        const page = await own.get('/', { 'x-forwarded-host': 'example.com' });
        expect(page.body).toContain(`<title>${count ? 'hosted' : 'shop'}<`);
      } finally {
        await own.close();
      }
    },
  );
});
