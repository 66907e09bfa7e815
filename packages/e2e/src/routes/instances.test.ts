import { repoPath, waitFor } from '@capstan-gitops/devcluster';
import {
  catalogStack,
  placementsOf,
  problemsOf,
} from '../catalog/__testUtils__/catalogStack';
import {
  catalogInfo,
  entity,
  farm,
  namespace,
  workload,
} from '../catalog/__testUtils__/manifests';
import { standIns } from './__testUtils__/standIns';

const {
  CLOUD,
  GROUP,
  PLATFORM,
  claimOf,
  crd,
  failing,
  madeBy,
  object,
  ownedBy,
  refTo,
  store,
  storeOf,
  viewRole,
  webApp,
  xrd,
} = require(
  repoPath('plugins/capstan-node/src/infrastructure/__testUtils__/manifests'),
);

const annotated = (it, keys) => ({
  ...it,
  metadata: {
    ...it.metadata,
    annotations: { ...it.metadata.annotations, ...farm(keys) },
  },
});

function deployment(id: string, keys = {}) {
  const { metadata, spec } = workload(id, keys);
  return object('apps/v1', 'Deployment', id, { metadata, spec });
}

/** A kro instance, followed by its Deployments. */
function appOf(id: string, deployments, keys = {}, also = undefined) {
  const app = annotated(webApp(id, 'Deployment.apps', undefined, also), keys);
  return [app, ...deployments.map(it => madeBy(app, it))];
}

const instancesOf = found =>
  JSON.parse(found.metadata.annotations['capstan/instances'] ?? '[]')
    .map(it => `${it.namespace}/${it.kind}/${it.name}`)
    .sort();

const relationsOf = found =>
  found.relations.map(it => `${it.type} ${it.targetRef}`);

const FLEET = [
  // The composite copies its claim's annotations, and comes first.
  ...claimOf('shop/orders', [])
    .map(it =>
      annotated(it, {
        owner: 'retail',
        tags: 'sql',
        'consumes-apis': 'billing',
      }),
    )
    .reverse(),
  store('shop/plain', []),
  annotated(store('shop/carts', []), { component: 'cart' }),
  deployment('shop/cart', {
    component: 'cart',
    'depends-on': 'resource:orders',
  }),
  ...appOf('adopted/blog', [
    deployment('adopted/blog-web'),
    deployment('adopted/renderer'),
  ]),
  ...storeOf('adopted/outer', [
    store('adopted/inner', []),
    annotated(store('adopted/apart', []), { component: 'search' }),
  ]),
];

const stack = catalogStack({
  on: standIns,
  clusters: ['production'],
  async prepare() {
    await stack.clusters.production.admin.apply([
      namespace('shop', { owner: 'retail' }),
      namespace('till', { owner: 'payments' }),
      namespace('adopted', { owner: 'stores' }),
    ]);
    put(...PLATFORM, viewRole(GROUP, CLOUD), ...FLEET);
    put(xrd('Network', { scope: 'Cluster' }), crd(GROUP, 'Network', 'Cluster'));
  },
  config: () => ({
    catalog: { rules: [{ allow: ['Component', 'Resource', 'Location'] }] },
    capstan: {
      workloads: {
        adoption: { enabled: true, includedNamespaces: ['adopted'] },
      },
    },
  }),
});

function put(...objects) {
  for (const it of objects) stack.clusters.production.restore(it);
}

const holds = (ref: string, instances: string[], placements: string[] = []) =>
  stack.eventually(ref, found => {
    expect(instancesOf(found)).toEqual(instances);
    expect(placementsOf(found)).toEqual(
      placements.map(it => `production/${it.replace('/', '/Deployment/')}`),
    );
  });

/** Every entity of Capstan's that has ever been in the catalog and has a name like this. */
async function everNamed(pattern: RegExp): Promise<string[]> {
  const all = await stack.json('/api/catalog/entities');
  const removed = stack.backstage.logs().match(/Removed from the catalog.*/g);
  return [
    ...all.map(it => `${it.kind.toLowerCase()}:default/${it.metadata.name}`),
    ...(removed?.join().match(/\w+:default\/[\w-]+/g) ?? []),
  ]
    .filter(it => /^(component|resource)/.test(it) && pattern.test(it))
    .sort();
}

it('makes one Resource of a claim and its composite, and none of an unannotated instance', async () => {
  const orders = await holds('resource:default/orders', [
    'shop/Database/orders',
  ]);
  expect(orders.spec).toEqual({
    type: 'database',
    consumesApis: ['api:default/billing'],
    owner: 'group:default/retail',
  });
  expect(orders.metadata.tags).toEqual(['sql']);
  await stack.eventually('resource:default/orders', found =>
    expect(relationsOf(found)).toEqual(
      expect.arrayContaining([
        'consumesApi api:default/billing',
        'dependencyOf component:default/cart',
      ]),
    ),
  );
  expect(await everNamed(/orders|plain/)).toEqual(['resource:default/orders']);
});

it('adds an instance to the component that it names, but not as a placement', async () => {
  await holds('cart', ['shop/Store/carts'], ['shop/cart']);
  const { placements } = await stack.deployments('cart');
  expect(placements.map(it => it.name)).toEqual(['cart']);
});

it('adopts an instance and its workloads as one component, from a cold start', async () => {
  await holds(
    'blog',
    ['adopted/WebApp/blog'],
    ['adopted/blog-web', 'adopted/renderer'],
  );
  expect((await stack.deployments('blog')).placements).toHaveLength(2);
  expect(await everNamed(/blog|renderer/)).toEqual(['component:default/blog']);
});

it('gives a nested instance an entity only if it names a component', async () => {
  await holds('resource:default/outer', ['adopted/Store/outer']);
  await holds('search', ['adopted/Store/apart']);
  expect(await everNamed(/inner|apart/)).toEqual([]);
});

it('joins instances and workloads, whichever of them names the component', async () => {
  put(
    ...appOf('shop/a', [deployment('shop/a-web')], { component: 'down' }),
    ...appOf('shop/b', [
      deployment('shop/b-web', { component: 'up' }),
      deployment('shop/b-worker'),
    ]),
    ...storeOf('shop/c', [deployment('shop/c-web')]).map((it, at) =>
      at === 0 ? annotated(it, { component: 'composed' }) : it,
    ),
    // The instance does not list this one.
    ...appOf('shop/a', [deployment('till/stranger')], { component: 'down' }),
  );
  await holds('down', ['shop/WebApp/a'], ['shop/a-web']);
  await holds('up', ['shop/WebApp/b'], ['shop/b-web', 'shop/b-worker']);
  await holds('composed', ['shop/Store/c'], ['shop/c-web']);
  const { placements } = await stack.deployments('up');
  expect(placements.map(it => it.name).sort()).toEqual(['b-web', 'b-worker']);
});

it("gives nothing for another team's name", async () => {
  put(
    annotated(store('till/grab', []), { component: 'cart', title: 'Mine' }),
    annotated(store('till/outer', []), { owner: 'payments', links: 'ftp://x' }),
  );
  await holds('cart-payments', ['till/Store/grab']);
  const second = await holds('resource:default/outer-payments', [
    'till/Store/outer',
  ]);
  expect(problemsOf(second)).toContain('went to another team');
  const cart = await holds('cart', ['shop/Store/carts'], ['shop/cart']);
  expect(cart.metadata.title).toBeUndefined();
  await waitFor(async () =>
    expect((await stack.json('/api/capstan/problems')).items).toContainEqual(
      expect.objectContaining({
        annotation: 'farm.io/links',
        entityRef: 'resource:default/outer-payments',
      }),
    ),
  );
});

it('keeps two kinds of one name, and gives them to a registered Resource', async () => {
  const forged = { 'capstan/instances': '[{"name":"forged"}]' };
  put(
    annotated(store('shop/media', []), { 'capstan/form': 'store' }),
    annotated(claimOf('shop/media', [])[0], { owner: 'retail' }),
  );
  const both = ['shop/Database/media', 'shop/Store/media'];
  await holds('resource:default/media', both);
  await stack.git.commit({
    'media.yaml': catalogInfo(
      ...['media', 'bare'].map(name =>
        entity(
          'Resource',
          name,
          { type: 'from-git', owner: 'retail' },
          { annotations: forged },
        ),
      ),
    ),
  });
  await stack.register('media.yaml');
  await stack.eventually('resource:default/media', {
    spec: { type: 'from-git' },
  });
  await holds('resource:default/media', both);
  await holds('resource:default/bare', []);
});

it('takes the owner of a cluster-scoped instance from it, or from its workloads', async () => {
  const network = (name, parts = []) =>
    object(`${GROUP}/v1`, 'Network', name, {
      spec: { crossplane: { resourceRefs: parts } },
    });
  const proxy = deployment('adopted/edge-proxy');
  const edge = network('edge', [refTo(proxy)]);
  put(annotated(network('vpc'), { owner: 'payments' }), network('unadopted'));
  put(edge, ownedBy(edge, proxy));
  const vpc = await holds('resource:default/vpc', ['/Network/vpc']);
  expect(vpc.spec.owner).toBe('group:default/payments');
  const found = await holds('edge', ['/Network/edge'], ['adopted/edge-proxy']);
  expect(found.spec.owner).toBe('group:default/stores');
  expect(await everNamed(/edge|unadopted/)).toEqual(['component:default/edge']);
});

it("lets no team's workload name an instance that also runs in another's Namespace", async () => {
  put(
    ...appOf(
      'shop/fleet',
      [
        deployment('till/agent', { component: 'agent' }),
        deployment('shop/controller'),
      ],
      { title: 'Fleet' },
      'till',
    ),
  );
  await holds('agent', [], ['till/agent']);
  await holds('resource:default/fleet', ['shop/WebApp/fleet']);
  expect(await everNamed(/agent/)).toEqual(['component:default/agent']);
});

it("lets the file of a team's component define its Resource", async () => {
  await stack.git.commit({
    'ledger.yaml': catalogInfo(
      entity('Component', 'ledger'),
      entity('Resource', 'books', { type: 'from-git', owner: 'payments' }),
    ),
  });
  const url = stack.git.fileUrl('ledger.yaml');
  put(deployment('till/ledger', { component: 'ledger', 'catalog-url': url }));
  await stack.eventually('resource:default/books');
  put(annotated(store('databases/books', []), { owner: 'payments' }));
  const found = await holds('resource:default/books', [
    'databases/Store/books',
  ]);
  expect(found.spec.type).toBe('from-git');
});

it('keeps the name that a workload had before its instance was known', async () => {
  const web = deployment('adopted/wiki-web');
  put(web);
  await holds('wiki-web', [], ['adopted/wiki-web']);
  put(...appOf('adopted/wiki', [web]));
  await holds('wiki-web', ['adopted/WebApp/wiki'], ['adopted/wiki-web']);
  expect(await everNamed(/wiki/)).toEqual(['component:default/wiki-web']);
});

it('removes the entity with its instance or its definition, and makes none of what is left', async () => {
  const { admin } = stack.clusters.production;
  const definition = xrd('Cache', { scope: 'Namespaced' });
  const [app, web] = appOf('adopted/brief', [deployment('adopted/brief-web')]);
  const [claim, composite] = claimOf('adopted/short', []);
  put(definition, crd(GROUP, 'Cache'), app, web, claim, composite);
  put(object(`${GROUP}/v1`, 'Cache', 'adopted/hot'));
  await holds('resource:default/hot', ['adopted/Cache/hot']);
  await holds('resource:default/short', ['adopted/Database/short']);
  await holds('brief', ['adopted/WebApp/brief'], ['adopted/brief-web']);

  for (const it of [definition, web, claim]) await admin.delete(it);
  await holds('brief', ['adopted/WebApp/brief']);
  await admin.delete(app);
  await stack.gone('resource:default/hot');
  await stack.gone('resource:default/short');
  await stack.gone('brief');
  expect(await everNamed(/brief|short/)).toEqual([
    'component:default/brief',
    'resource:default/short',
  ]);
});

it('counts a service as not running only if a file says that it is one', async () => {
  put(
    annotated(store('shop/ledgers', []), { component: 'derived' }),
    annotated(store('shop/drafts', []), { component: 'registered' }),
  );
  await stack.git.commit({
    'registered.yaml': catalogInfo(
      entity('Component', 'registered', { type: 'service', owner: 'retail' }),
    ),
  });
  await stack.register('registered.yaml');
  await holds('derived', ['shop/Store/ledgers']);
  await waitFor(async () => {
    const { items } = await stack.json('/api/capstan/coverage?limit=200');
    const idle = items.filter(it => it.status === 'not-running');
    expect(idle.map(it => it.entityRef)).toContain(
      'component:default/registered',
    );
    expect(JSON.stringify(items)).not.toMatch(/default\/derived|"Store"/);
  });
});

it('changes no entity for a status, an outage, or a restart without the right to read instances', async () => {
  const { production } = stack.clusters;
  await holds('cart', ['shop/Store/carts'], ['shop/cart']);
  await holds('search', ['adopted/Store/apart']);
  const [app, web] = appOf('shop/kept', [deployment('shop/kept-web')], {
    component: 'kept',
  });
  put(app, web);
  await holds('kept', ['shop/WebApp/kept'], ['shop/kept-web']);
  const refs = ['cart', 'blog', 'search', 'kept', 'resource:default/orders'];
  const revisions = async () =>
    (await Promise.all(refs.map(stack.get))).map(({ metadata }) => [
      metadata.uid,
      metadata.annotations['capstan/revision'],
    ]);
  const before = await revisions();
  /** The writer has then worked off all that came before. */
  async function expectNoChange(marker: string) {
    put(deployment(`shop/${marker}`, { component: marker }));
    await stack.eventually(marker);
    expect(await revisions()).toEqual(before);
  }

  put({ ...FLEET[1], status: { conditions: failing('Access denied') } });
  await expectNoChange('after-status');

  await production.stopApiServer();
  await stack.backstage.restart();
  await stack.sourceState('production', 'Deployment', 'stale');
  expect(await revisions()).toEqual(before);
  await production.startApiServer();
  await expectNoChange('after-outage');

  await stack.backstage.kill();
  await production.admin.delete({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name: 'capstan-infrastructure' },
  });
  try {
    await stack.backstage.restart();
    await expectNoChange('after-403');
    const { placements } = await stack.deployments('kept');
    expect(placements).toMatchObject([{ name: 'kept-web' }]);
  } finally {
    await production.capstanToken();
    await stack.backstage.restart();
  }
});
