import { installPolyfeaCrds, waitFor } from '@capstan-gitops/devcluster';
import { once } from 'node:events';
import {
  catalogStack,
  problemsOf,
} from '../catalog/__testUtils__/catalogStack';
import {
  catalogInfo,
  entity as defined,
  namespace,
  workload,
} from '../catalog/__testUtils__/manifests';
import { freshStandIns, standIns } from './__testUtils__/standIns';

const CART = 'component/default/cart';
const PORTAL = 'resource/default/portal';

function polyfea(kind: string, id: string, spec = {}) {
  const [name, space] = id.split('/').reverse();
  const metadata = { name, namespace: space };
  return { apiVersion: 'polyfea.github.io/v1alpha1', kind, metadata, spec };
}
const microFrontend = (id: string, spec = {}) =>
  polyfea('MicroFrontend', id, {
    frontendClass: 'portal',
    modulePath: 'main.js',
    service: { uri: 'https://cdn.example/npm/@shop/ui@1' },
    ...spec,
  });
const element = (id: string, owner: string, priority: number, ...allOf) =>
  polyfea('WebComponent', id, {
    microFrontend: { name: owner },
    element: `x-${id.split('/')[1]}`,
    priority,
    displayRules: [{ allOf }],
  });

const menu = { 'context-name': 'menu' };
const cart = microFrontend('shop/cart-ui', {
  service: { name: 'cart' },
  dependsOn: ['wallet'],
});
const portal = polyfea('MicroFrontendClass', 'portal', {
  baseUri: '/app',
  title: 'Portal',
  extraHeaders: [{ name: 'x-api-key', value: 'hunter2' }],
  namespacePolicy: { from: 'FromNamespaces', namespaces: ['shop', 'pay'] },
});
portal.metadata.annotations = { 'farm.io/owner': 'retail' };

const pathOf = (entity: string, rest = '') =>
  `/api/capstan/entities/${entity}/microfrontends${rest}`;

/** No controller runs, and production has no Polyfea at first. */
function portalStack(on) {
  const stack = catalogStack({
    on,
    clusters: ['staging', 'production'],
    config: () => ({ host: { ownersOnly: true } }),
    async prepare() {
      await installPolyfeaCrds(stack.clusters.staging);
      await stack.clusters.staging.admin.apply([
        namespace('shop', { owner: 'retail' }),
        namespace('pay', { owner: 'payments' }),
        namespace('kiosk', { owner: 'stores' }),
        workload('shop/cart', { component: 'cart' }),
        workload('shop/cart', {}, { kind: 'Service' }),
        portal,
        cart,
        microFrontend('pay/wallet'),
        microFrontend('kiosk/till'),
        element('shop/badge', 'cart-ui', 1, menu),
        element('shop/orders', 'cart-ui', 5, menu, { role: 'buyer' }),
        element('shop/old', 'cart-ui', 0, menu, { path: '^/orders' }),
        element('pay/balance', 'wallet', 9, menu),
        element('pay/audit', 'wallet', 0, { 'context-name': 'vault' }),
        element('kiosk/drawer', 'till', 0, menu),
      ]);
    },
  });

  const as = async (user: string) => ({
    token: await stack.backstage.signIn(user),
  });
  const cartBecomes = (expected: object) =>
    waitFor(async () => {
      const [row] = (await stack.json(pathOf(CART))).microFrontends;
      expect(row).toMatchObject(expected);
      return row;
    });
  const setStatus = (object, status) =>
    stack.clusters.staging.admin.patch(
      object,
      { status },
      { subresource: 'status' },
    );

  async function expectCatalogued() {
    const { classes, sources } = await stack.json(pathOf(PORTAL));
    const { accepted, rejected } = classes[0];
    expect(
      [...accepted.items, ...rejected.items].map(it => it.entityRef),
    ).toEqual(['wallet', 'cart', 'till'].map(it => `component:default/${it}`));
    expect(sources.filter(it => it.connecting)).toEqual([]);
    // The permission of an owner rests on a relation.
    for (const entity of [CART, PORTAL])
      await stack.json(pathOf(entity), await as('retail-dev'));
  }

  beforeEach(() => waitFor(expectCatalogued, { timeoutMs: 60_000 }));
  return { stack, as, cartBecomes, setStatus };
}

describe('the routes', () => {
  const { stack, as } = portalStack(standIns);

  it('evaluates what no controller has, and gives each source’s state', async () => {
    const answer = await stack.json(pathOf(CART));
    expect(answer).toMatchObject({
      clusters: ['staging', 'production'],
      microFrontends: [
        {
          cluster: 'staging',
          name: 'cart-ui',
          clusterStatus: 'missing',
          phase: 'Ready',
          resolvedServiceURL: 'http://cart.shop.svc.cluster.local:80',
          frontendClass: { entityRef: 'resource:default/portal' },
          dependencies: [
            { state: 'resolved', entityRef: 'component:default/wallet' },
          ],
          webComponents: [
            { element: 'x-badge', areas: ['menu'], warnings: [] },
            { element: 'x-old', warnings: [expect.stringContaining('never')] },
            { element: 'x-orders' },
          ],
        },
      ],
    });
    const states = answer.sources.filter(it => it.kind === 'MicroFrontend');
    expect(states.map(it => it.state)).toEqual(['live', 'not-installed']);
  });

  it('explains the order, and what excluded each of the others', async () => {
    const explain = async (query: string) =>
      (await stack.json(pathOf(CART, `/explain?${query}`))).explanation;
    const tags = list => list.map(it => it.element);

    const plain = await explain('');
    expect(plain.request).toEqual({ area: 'menu', path: './', roles: [] });
    expect(tags(plain.elements)).toEqual(['x-balance', 'x-badge']);
    expect(plain.excluded).toMatchObject([
      { element: 'x-orders', misses: [{ matcher: '{"role":"buyer"}' }] },
      { element: 'x-old', misses: [{ at: 'displayRules[0].allOf[1]' }] },
      { element: 'x-drawer', cause: 'namespace-policy' },
      { element: 'x-audit', cause: 'display-rules' },
    ]);
    expect(plain.knownAreas).toEqual(['menu', 'shell', 'vault']);

    const cut = await explain(
      'area=menu&roles=a&roles=b,+buyer&take=2&limit=1',
    );
    expect(tags(cut.elements)).toEqual(['x-balance', 'x-orders']);
    expect(cut.excluded).toMatchObject([{ element: 'x-badge', cause: 'take' }]);
    expect(cut.totalExcluded).toBe(4);
    expect(await explain('cluster=production')).toBeUndefined();
  });

  it.each([
    ['take=many', 'take'],
    ['area=a&area=b', 'area'],
    [`path=${'a'.repeat(3000)}`, 'path'],
  ])('names the field of bad question %#', async (query, field) => {
    const answer = await stack.backstage.fetch(
      pathOf(CART, `/explain?${query}`),
    );
    expect(answer.status).toBe(400);
    expect((await answer.json()).error.message).toMatch(`${field}: `);
  });

  it('lists a class’s members with reasons, and never its headers', async () => {
    const answer = await stack.json(pathOf(PORTAL));
    expect(answer.classes).toMatchObject([
      {
        baseUri: '/app',
        rejected: {
          items: [{ name: 'till', reason: expect.stringContaining('policy') }],
        },
      },
    ]);
    expect(JSON.stringify(answer)).not.toContain('hunter2');
  });

  it('only counts the objects of teams that a user may not read', async () => {
    const retail = await as('retail-dev');
    const { classes } = await stack.json(pathOf(PORTAL), retail);
    expect(classes[0].accepted).toMatchObject({
      items: [{ name: 'cart-ui' }],
      hidden: 1,
    });
    expect(classes[0].rejected).toEqual({ items: [], hidden: 1 });

    const answer = await stack.json(pathOf(CART, '/explain'), retail);
    expect(answer.explanation).toMatchObject({
      elements: [{ element: 'x-badge', position: 2 }],
      hidden: { elements: 1, excluded: 2 },
    });
    expect(JSON.stringify(answer)).not.toMatch(/balance|audit|vault|drawer/);

    const stranger = await as('stores-dev');
    for (const path of [pathOf(CART), pathOf(CART, '/explain'), pathOf(PORTAL)])
      expect((await stack.backstage.fetch(path, stranger)).status).toBe(403);
    const unknown = await stack.backstage.fetch(pathOf('component/default/no'));
    expect(unknown.status).toBe(404);
  });
});

describe('as the clusters change', () => {
  const { stack, as, cartBecomes, setStatus } = portalStack(freshStandIns);

  it('shows another controller’s status while it is current, and says where it differs', async () => {
    await setStatus(cart, {
      phase: 'Failed',
      observedGeneration: 1,
      resolvedServiceURL: 'https://bob:hunter2@cdn.example/?key=hunter2',
    });
    const row = await cartBecomes({
      clusterStatus: 'current',
      phase: 'Failed',
      resolvedServiceURL: 'https://***@cdn.example/?***',
      disagreements: [
        'It finds the phase Ready, not Failed.',
        'It resolves the URL to http://cart.shop.svc.cluster.local:80.',
      ],
    });
    expect(JSON.stringify(row)).not.toContain('hunter2');

    await stack.clusters.staging.admin.patch(cart, { spec: { proxy: false } });
    await cartBecomes({
      clusterStatus: 'behind',
      phase: 'Ready',
      outdatedPhase: 'Failed',
      generation: 2,
      observedGeneration: 1,
      disagreements: [],
    });
  });

  it('adds a cluster that installs the older shape later', async () => {
    const { production } = stack.clusters;
    await installPolyfeaCrds(production, 'namespaced-class');
    const rules = { element: 'x-badge', displayRules: [{ allOf: [menu] }] };
    await production.admin.apply([
      namespace('shop', { owner: 'retail' }),
      polyfea('MicroFrontendClass', 'shop/portal', {
        baseUri: '/',
        title: 'Old',
      }),
      { ...cart, spec: { ...cart.spec, dependsOn: [] } },
      workload('shop/cart', { component: 'cart' }, { kind: 'Service' }),
      polyfea('WebComponent', 'shop/badge', {
        ...rules,
        microFrontend: 'cart-ui',
      }),
    ]);
    const query = '/explain?cluster=production&class=portal';
    await waitFor(async () => {
      expect((await stack.json(pathOf(CART))).microFrontends).toMatchObject([
        { cluster: 'staging' },
        {
          cluster: 'production',
          phase: 'Ready',
          frontendClass: {
            name: 'shop/portal',
            entityRef: 'resource:default/portal',
          },
        },
      ]);
      expect((await stack.json(pathOf(CART, query))).explanation).toMatchObject(
        {
          id: 'shop/portal',
          elements: [
            { element: 'x-badge', entityRef: 'component:default/cart' },
          ],
        },
      );
    });
  });

  it('keeps a name with its team against workloads, older objects and Git, through a restart', async () => {
    const { admin } = stack.clusters.staging;
    const annotated = (id: string, keys: object) => {
      const object = microFrontend(id, { frontendClass: 'none' });
      return { ...object, metadata: { ...object.metadata, annotations: keys } };
    };
    const rowsOf = async (name: string) =>
      (
        await stack.json(pathOf(`component/default/${name}`))
      ).microFrontends.map(it => `${it.namespace}/${it.name}`);
    // Of objects made in one second, that in the first namespace counts as older.
    await admin.apply([
      annotated('kiosk/elder', {}),
      annotated('shop/menu', {}),
    ]);
    const { metadata } = await stack.eventually('menu');

    await stack.backstage.kill();
    await admin.apply([
      annotated('kiosk/elder', {
        'farm.io/component': 'menu',
        'farm.io/title': 'Ours',
        'farm.io/tags': 'hunter2 ///',
      }),
      workload('pay/menu', { component: 'menu' }),
    ]);
    await stack.backstage.restart();
    await stack.eventually('menu-payments');
    const elder = await stack.eventually('elder', found =>
      expect(problemsOf(found)).toContain('Another team has the name'),
    );
    expect(problemsOf(elder)).toContain('farm.io/tags');
    expect(problemsOf(elder)).not.toContain('hunter2 ///');
    expect((await stack.get('menu')).metadata).toEqual(metadata);
    expect(await rowsOf('menu')).toEqual(['shop/menu']);

    await stack.git.commit({
      'elder.yaml': catalogInfo(
        defined('Component', 'elder', { owner: 'payments' }),
      ),
    });
    await stack.register('elder.yaml');
    await stack.eventually('elder', { spec: { owner: 'payments' } });
    expect(await rowsOf('elder')).toEqual([]);
    await stack.eventually('elder-kiosk', {
      spec: { owner: 'group:default/stores' },
    });
    expect(await rowsOf('elder-kiosk')).toEqual(['kiosk/elder']);
  });

  it('signals a change of a dependency, and keeps its rows through an outage', async () => {
    const { staging } = stack.clusters;
    const url = `${stack.backstage.url.replace('http', 'ws')}/api/signals`;
    const socket = new WebSocket(url, (await as('retail-dev')).token);
    let signals = 0;
    socket.onmessage = ({ data }) => {
      const { type } = JSON.parse(data).message;
      if (type === 'microfrontends.updated') signals++;
    };
    await once(socket, 'open');
    const channel = 'capstan:entity:component:default/cart';
    socket.send(JSON.stringify({ action: 'subscribe', channel }));

    // Only those who have read are signalled.
    await stack.json(pathOf(CART));
    // Nothing confirms a subscription, so the dependency changes until one is heard.
    let round = 0;
    await waitFor(async () => {
      const spec = { frontendClass: `other-${round++}` };
      await staging.admin.patch(microFrontend('pay/wallet'), { spec });
      expect(signals).toBeGreaterThan(0);
    });
    const message = `pay/wallet belongs to the class other-${round - 1}`;
    await cartBecomes({ dependencies: [{ state: 'other-class', message }] });
    socket.close();

    await staging.stopApiServer();
    await cartBecomes({
      name: 'cart-ui',
      stale: { reason: expect.any(String) },
    });
  });
});
