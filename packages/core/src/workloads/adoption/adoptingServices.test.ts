import fc from 'fast-check';
import { parseSelector } from '../../kubernetes';
import { catalogOf, declared, messagesOf } from '../__testUtils__/modelCatalog';
import { placementsOf } from '../__testUtils__/tenants';

/** `[Kind ]NAME [key=value…]`. `n`, `i`, `c` and `p` stand for the recommended labels, and `app` is the Application. */
function workload(line: string, namespace = 'apps', cluster = 'prod') {
  const words = line.split(' ');
  const kind = /^[A-Z]/.test(line) ? words.shift() : 'Deployment';
  const name = words.shift();
  const { app, ...given } = Object.fromEntries(words.map(it => it.split('=')));
  const long = { n: 'name', i: 'instance', c: 'component', p: 'part-of' };
  const labels = Object.fromEntries(
    Object.entries(given).map(([key, value]) => [
      long[key] ? `app.kubernetes.io/${long[key]}` : key,
      value,
    ]),
  );
  const group = { CronJob: 'batch', Service: '' }[kind] ?? 'apps';
  const id = `${app}:${group}/${kind}:${namespace}/${name}`;
  const keys = app ? { 'argocd.argoproj.io/tracking-id': id } : {};
  return declared(`${namespace}/${name}`, keys, { kind, cluster, labels });
}

const namespace = (name, labels, keys = {}) =>
  declared(name, keys, { kind: 'Namespace', labels });
const adopt = (objects, adoption = {}, more = {}) =>
  catalogOf(objects, { adoption, ...more });
const component = (catalog, name) => catalog[`component:default/${name}`];

/** Each component as `[SYSTEM/]NAME: its workloads`. */
const outline = catalog =>
  Object.values(catalog)
    .filter(it => it.kind === 'Component')
    .map(it => {
      const system = it.spec.system?.replace(/.*\//, '');
      const names = placementsOf(it).map(({ name }) => name);
      return `${system ? `${system}/` : ''}${it.metadata.name}: ${names.sort().join(' ')}`;
    })
    .sort();

const CASES = {
  "a release's web, worker, cache and jobs": [
    [
      'orders n=orders i=orders c=app',
      'orders-queue n=orders-queue i=orders c=worker',
      'orders-redis n=redis i=orders p=redis',
      'CronJob orders-report n=orders-report i=orders',
      'Service orders',
    ],
    ['orders: orders orders orders-queue orders-redis orders-report'],
  ],
  'a store and a job that are part of the database': [
    [
      'web i=orders',
      'db-primary i=orders p=database',
      'CronJob dump i=orders p=database',
    ],
    ['orders: db-primary dump web'],
  ],
  'two releases of one chart': [
    [
      'orders-generic-app n=generic-app i=orders',
      'billing-generic-app n=generic-app i=billing',
    ],
    ['billing: billing-generic-app', 'orders: orders-generic-app'],
  ],
  'two releases in one Application': [
    [
      'shop-api n=generic-app i=shop-api app=shop',
      'shop-admin n=generic-app i=shop-admin app=shop',
    ],
    ['shop/shop-admin: shop-admin', 'shop/shop-api: shop-api'],
  ],
  "a release with an environment's name": [
    ['a i=orders-staging', 'b i=stg-orders', 'c i=dev-portal'],
    ['dev-portal: c', 'orders: a b'],
  ],
  'an Application without labels': [
    ['web app=orders', 'worker app=orders', 'redis app=orders'],
    ['orders: redis web worker'],
  ],
  'an Application whose name holds that of its service': [
    ['cart app=eu-1-cart', 'cart-db app=eu-1-cart'],
    ['cart: cart cart-db'],
  ],
  'an Application of jobs alone': [
    ['CronJob pets app=backups', 'CronJob toys app=backups'],
    ['backups: pets toys'],
  ],
  'an Application of independent services': [
    ['cartservice', 'redis-cart', 'front', 'front-proxy', 'kafka'].map(
      it => `${it} app=shop`,
    ),
    [
      'shop/cartservice: cartservice redis-cart',
      'shop/front-proxy: front-proxy',
      'shop/front: front',
      'shop/kafka: kafka',
    ],
  ],
  'an umbrella chart': [
    [
      'obs-graphs n=graphs i=obs helm.sh/chart=graphs-1.0.0',
      'obs-probe n=probe i=obs p=probe helm.sh/chart=probe-2.1.0',
      'obs-op n=stack-operator c=operator i=obs p=stack helm.sh/chart=stack-v3.0',
    ],
    [
      'stack/graphs: obs-graphs',
      'stack/operator: obs-op',
      'stack/probe: obs-probe',
    ],
  ],
  'the parts of one program': [
    ['certs', 'certs-hook', 'certs-inject'].map(it => `${it} i=certs`),
    ['certs: certs certs-hook certs-inject'],
  ],
  'two Systems with one part each of the same name': [
    ['a-db n=ui app=a', 'x app=a', 'b-db n=ui app=b', 'y app=b'],
    ['a/a-ui: a-db', 'a/x: x', 'b/b-ui: b-db', 'b/y: y'],
  ],
  'an Application of generic parts': [
    ['web', 'api', 'worker', 'redis'].map(it => `${it} app=orders`),
    ['orders: api redis web worker'],
  ],
  'releases that are named for where they run': [
    ['a i=production app=orders', 'b i=production app=billing'],
    ['billing: b', 'orders: a'],
  ],
  'what another Application, or none, adds to a service': [
    ['pods app=pods', 'pods-primary', 'pods-redis i=pods-redis app=pods-redis'],
    ['pods: pods pods-primary pods-redis'],
  ],
  'a namespace of generic parts': [
    ['web', 'worker', 'redis'],
    ['apps: redis web worker'],
  ],
  'names alone': [
    ['mail-web', 'mail-worker', 'user', 'user-db', 'session-db', 'job-board'],
    [
      'apps/job-board: job-board',
      'apps/mail: mail-web mail-worker',
      'apps/session-db: session-db',
      'apps/user: user user-db',
    ],
  ],
  'tools that share only a word': [
    ['redis-operator', 'postgres-operator'],
    ['postgres-operator: postgres-operator', 'redis-operator: redis-operator'],
  ],
};

it.each(Object.entries(CASES))('groups %s', (_, [lines, expected]) => {
  expect(outline(adopt(lines.map(it => workload(it))))).toEqual(expected);
});

it('places every workload once, whatever their order', () => {
  const lines = Object.values(CASES).flatMap(([it]) => it);
  const some = fc
    .shuffledSubarray(lines.filter(it => !it.startsWith('Service')))
    .map(all => [
      ...new Map(all.map(it => [it.split(/ \w+=/)[0], it])).values(),
    ]);
  fc.assert(
    fc.property(some, chosen => {
      const objects = chosen.map(it => workload(it));
      const catalog = adopt(objects);
      expect(Object.values(catalog).flatMap(placementsOf)).toHaveLength(
        objects.length,
      );
      expect(adopt(objects.toReversed())).toEqual(catalog);
    }),
    { seed: 1, numRuns: 25 },
  );
});

it('joins the rest of a service to the component that its main workload names', () => {
  const web = workload('orders i=orders');
  web.declaration.annotations['farm.io/component'] = 'till';
  expect(outline(adopt([web, workload('orders-worker i=orders')]))).toEqual([
    'till: orders orders-worker',
  ]);
});

it("finds a service's pods by its release if their selectors share no label", () => {
  const objects = ['orders i=orders', 'CronJob tidy i=orders'].map(it =>
    workload(it),
  );
  for (const { declaration } of objects)
    declaration.podLabels = declaration.labels;
  objects[1].declaration.selector = {};
  expect(
    component(adopt(objects), 'orders').metadata.annotations,
  ).toMatchObject({
    'backstage.io/kubernetes-label-selector':
      'app.kubernetes.io/instance=orders',
  });
});

it('lets an annotated worker leave its service', () => {
  const worker = workload('orders-worker i=orders');
  worker.declaration.annotations['farm.io/component'] = 'mailer';
  expect(outline(adopt([workload('orders i=orders'), worker]))).toEqual([
    'mailer: orders-worker',
    'orders: orders',
  ]);
});

it("keeps namesakes of two Systems apart under a default owner, and joins a System's environments", () => {
  const inEach = (app, space) =>
    ['front', `${space}-api`].map(it => workload(`${it} app=${app}`, space));
  const catalog = adopt(
    [...inEach('a', 'a1'), ...inEach('a-staging', 'a2'), ...inEach('b', 'b1')],
    {},
    { defaultOwner: 'group:default/all' },
  );
  expect(outline(catalog).filter(it => it.includes('front'))).toEqual([
    'a/front: front front',
    'b/front-all: front',
  ]);
});

it("keeps a team's namesakes in two Systems apart", () => {
  const catalog = adopt(
    ['shop', 'blog'].flatMap(app =>
      ['frontend', `${app}-x`].map(it =>
        workload(`${it} app=${app} team=red`, app),
      ),
    ),
  );
  expect(outline(catalog).filter(it => it.includes('frontend'))).toEqual([
    'blog/frontend: frontend',
    'shop/frontend-shop: frontend',
  ]);
});

it("gives the name to a service's main workload, and not to another team's worker", () => {
  const lines = ['search team=red', 'a-worker team=blue'];
  expect(outline(adopt(lines.map(it => workload(`${it} app=search`))))).toEqual(
    ['search-blue: a-worker', 'search: search'],
  );
});

describe('labels', () => {
  it('give the owner, System, type and lifecycle, and the System an entity', () => {
    const catalog = adopt(
      [
        namespace('apps', { owner: 'platform', stage: 'Beta' }),
        workload('cart team=Retail owner=sam p=shop tier=website'),
        workload('till'),
      ],
      {
        labels: {
          owner: ['team', 'owner'],
          system: ['app.kubernetes.io/part-of'],
          type: ['tier'],
          lifecycle: ['stage'],
        },
      },
    );
    expect(component(catalog, 'cart').spec).toEqual({
      owner: 'group:default/retail',
      system: 'system:default/shop',
      type: 'website',
      lifecycle: 'beta',
    });
    expect(component(catalog, 'till').spec.owner).toBe(
      'group:default/platform',
    );
    expect(catalog['system:default/shop'].kind).toBe('System');
  });

  it('lose to any annotation, and count only where adoption is on', () => {
    const cart = declared(
      'apps/cart',
      { component: 'cart' },
      { labels: { team: 'retail' } },
    );
    const ownerWith = (objects, adoption) =>
      component(catalogOf([cart, ...objects], { adoption }), 'cart').spec.owner;
    expect([
      ownerWith([], true),
      ownerWith([namespace('apps', {}, { owner: 'payments' })], true),
      ownerWith([], false),
      ownerWith([], { excludedNamespaces: ['apps'] }),
    ]).toEqual(
      ['retail', 'payments', 'apps', 'apps'].map(it => `group:default/${it}`),
    );
  });

  it("make a workload that names another Namespace's team only its guest", () => {
    const catalog = adopt([
      namespace('a', { team: 'red' }),
      namespace('b', { team: 'blue' }),
      workload('api p=ours', 'a'),
      workload('api team=red p=theirs', 'b'),
    ]);
    const api = component(catalog, 'api');
    expect(placementsOf(api).map(it => it.guest)).toEqual([undefined, true]);
    expect(api.spec.system).toBe('system:default/ours');
    expect(catalog['system:default/theirs']).toBeUndefined();
  });
});

it.each([
  [{}, ['a', 'b', 'c', 'unknown']],
  [{ includedNamespaces: ['a*'] }, ['a']],
  [
    { includedNamespaces: ['a'], includedNamespaceSelector: 'tier=b' },
    ['a', 'b'],
  ],
  [
    { includedNamespaceSelector: 'tier', excludedNamespaces: ['b'] },
    ['a', 'c'],
  ],
  [{ excludedNamespaceSelector: 'tier in (a,b)' }, ['c']],
])('adopts the namespaces that %j allows', (given, expected) => {
  const adoption = Object.fromEntries(
    Object.entries(given).map(([key, value]) => [
      key,
      typeof value === 'string' ? parseSelector(value) : value,
    ]),
  );
  const objects = ['a', 'b', 'c'].map(it => namespace(it, { tier: it }));
  for (const it of ['a', 'b', 'c', 'unknown']) objects.push(workload(it, it));
  expect(outline(adopt(objects, adoption))).toEqual(
    expected.map(it => `${it}: ${it}`),
  );
});

describe('what an Application passes on', () => {
  const object = {
    cluster: 'hub',
    namespace: 'argocd',
    kind: 'Application',
    name: 'shop',
  };
  const delivered = (path, own, passed, { born = 0, ...rest } = {}) => {
    const { annotations } = declared('x/x', passed).declaration;
    const delivery = {
      object,
      annotations,
      labels: {},
      foundBy: 'shop',
      ...rest,
    };
    return declared(path, own, { delivery, born });
  };
  const passed = {
    component: 'shop',
    owner: 'retail',
    type: 'website',
    tags: 'a',
  };

  it("beats the Namespace's annotations, and loses to a younger workload's own", () => {
    const catalog = catalogOf([
      namespace('apps', {}, { owner: 'platform' }),
      delivered('apps/web', {}, passed),
      delivered('apps/api', { Type: 'library' }, passed, { born: 9 }),
      delivered('apps/other', { component: 'other', tags: 'b' }, passed),
      delivered('apps/hidden', { ignore: 'true' }, passed),
    ]);
    expect(outline(catalog)).toEqual(['other: other', 'shop: api web']);
    const shop = component(catalog, 'shop');
    expect(shop.spec).toMatchObject({
      owner: 'group:default/retail',
      type: 'library',
    });
    expect(messagesOf(shop)).toEqual([]);
    expect(component(catalog, 'other').metadata.tags).toEqual(['b']);
  });

  it('reports a wrong value once, on the Application', () => {
    const wrong = { component: 'shop', links: 'ftp://x' };
    const catalog = catalogOf(
      ['a', 'b'].map(it => delivered(`apps/${it}`, {}, wrong)),
    );
    expect(messagesOf(component(catalog, 'shop'))).toEqual([
      expect.stringMatching(/^Application argocd\/shop in hub, farm.io\/links/),
    ]);
  });

  it('is refused if a tenant could have made the Application', () => {
    const web = component(
      catalogOf([
        delivered('apps/web', { component: 'web' }, passed, {
          unverified: 'Verify it.',
        }),
      ]),
      'web',
    );
    expect(web.spec).toMatchObject({
      type: 'service',
      owner: 'group:default/apps',
    });
    expect(messagesOf(web)).toEqual([expect.stringContaining('Verify it.')]);
  });
});
