import fc from 'fast-check';
import {
  catalogOf,
  declared,
  messagesOf,
  modelCatalog,
  placedNames,
} from './__testUtils__/modelCatalog';

const CART = 'component:default/cart';
const space = (name: string, keys) =>
  declared(name, keys, { kind: 'Namespace' });
const ownerOfCart = (objects, options?, files?) =>
  catalogOf(objects, options, files)[CART].spec.owner;

describe('the owner', () => {
  it("is the workload's own before its older neighbour's inherited one", () => {
    const entity = catalogOf([
      space('shop', { owner: 'retail' }),
      declared('shop/cart', { component: 'cart' }, { kind: 'Service' }),
      declared(
        'shop/cart',
        { component: 'cart', owner: 'payments' },
        { born: 1 },
      ),
    ])[CART];
    expect([entity.spec.owner, messagesOf(entity)]).toEqual([
      'group:default/payments',
      [],
    ]);
  });

  it('is not taken from an older inherited one by another namespace', () => {
    const objects = [
      space('shop', { owner: 'retail' }),
      declared('shop/cart', { component: 'cart' }),
      declared(
        'guest/cart',
        { component: 'cart', owner: 'guests' },
        { born: 1 },
      ),
    ];
    expect(ownerOfCart(objects)).toBe('group:default/retail');
  });

  it('falls back to the configured default, then to the namespace', () => {
    const objects = [declared('shop/cart', { component: 'cart' })];
    expect(ownerOfCart(objects)).toBe('group:default/shop');
    expect(
      ownerOfCart(objects, { defaultOwner: 'group:default/platform' }),
    ).toBe('group:default/platform');
  });

  it("of a protected team's file beats an older claim from elsewhere", () => {
    const fileOf = owner => ({
      entities: [
        {
          apiVersion: 'backstage.io/v1alpha1',
          kind: 'Component',
          metadata: { name: 'cart' },
          spec: { owner },
        },
      ],
      withdrawn: [],
      invalid: [],
    });
    const files = new Map([
      ['https://a.example/', fileOf('guests')],
      ['https://b.example/', fileOf('payments')],
    ]);
    const objects = [
      declared('guest/cart', {
        component: 'cart',
        'catalog-url': 'https://a.example/',
      }),
      declared(
        'pay/cart',
        { component: 'cart', 'catalog-url': 'https://b.example/' },
        { born: 1 },
      ),
    ];
    expect(ownerOfCart(objects, {}, files)).toBe('guests');
    const claims = [{ owner: 'group:default/payments', namespaces: ['pay'] }];
    const entity = catalogOf(objects, { claims }, files)[CART];
    expect([entity.spec.owner, placedNames(entity)]).toEqual([
      'payments',
      ['Deployment pay/cart'],
    ]);
  });
});

describe('adoption', () => {
  const adopt = objects => catalogOf(objects, { adoption: true });

  it('counts a Rollout, the Deployment that it borrows and their Service as one', () => {
    const catalog = adopt([
      declared('shop/template'),
      declared(
        'shop/front',
        {},
        { kind: 'Service', selector: { app: 'template' } },
      ),
      declared(
        'shop/cart',
        {},
        {
          kind: 'Rollout',
          podLabels: {},
          workloadRef: { kind: 'Deployment', name: 'template' },
        },
      ),
    ]);
    expect(Object.keys(catalog)).toEqual([CART]);
    expect(placedNames(catalog[CART])).toEqual([
      'Deployment shop/template',
      'Rollout shop/cart',
      'Service shop/front',
    ]);
  });

  it('leaves out a Service that selects two components or nothing, and what is ignored', () => {
    const podLabels = { tier: 'web' };
    const catalog = adopt([
      declared('shop/a', {}, { podLabels }),
      declared('shop/b', {}, { podLabels }),
      declared('shop/both', {}, { kind: 'Service', selector: podLabels }),
      declared('shop/a', {}, { kind: 'Service', selector: {} }),
      declared('shop/c', { ignore: 'True' }),
      space('scratch', { ignore: 'true' }),
      declared('scratch/d'),
    ]);
    expect(Object.values(catalog).flatMap(placedNames)).toEqual([
      'Deployment shop/a',
      'Deployment shop/b',
    ]);
  });

  it.each([
    ['retail', CART],
    ['payments', `${CART}-retail`],
  ])("joins Git's entity only if it is its own team's: %s", (owner, ref) => {
    const { index, world, sync } = modelCatalog({ adoption: true });
    world.registered.set(CART, {
      apiVersion: 'v1',
      kind: 'Component',
      metadata: { name: 'cart' },
      spec: { owner },
    });
    const { object, declaration } = declared('shop/cart', { owner: 'retail' });
    index.set(object, declaration);
    const placed = Object.entries(sync()).filter(
      ([, entity]) => entity.metadata.k8sAnnotationSync,
    );
    expect(placed.map(([it]) => it)).toEqual([ref]);
  });
});

describe("the stock plugins' annotations", () => {
  const stockOf = objects =>
    Object.fromEntries(
      Object.entries(catalogOf(objects)[CART].metadata.annotations).filter(
        ([key]) => !key.startsWith('capstan/'),
      ),
    );
  const tracked = (path: string, id: string) =>
    declared(path, { component: 'cart', 'argocd.argoproj.io/tracking-id': id });

  it('find every placement', () => {
    expect(
      stockOf([
        tracked('a/api', 'cart-a:apps/Deployment:a/api'),
        tracked('b/worker', 'cart-b:apps/Deployment:b/worker'),
      ]),
    ).toEqual({
      'backstage.io/kubernetes-label-selector': 'app in (api,worker)',
      'argocd/app-selector': 'farm.io/component=cart',
    });
  });

  it("take the workload's namespace, not its Application's, and ignore a copied tracking id", () => {
    expect(
      stockOf([tracked('shop/cart', 'argocd_cart:apps/Deployment:shop/cart')]),
    ).toMatchObject({
      'backstage.io/kubernetes-namespace': 'shop',
      'argocd/app-namespace': 'argocd',
    });
    expect(
      stockOf([tracked('shop/cart', 'cart:example.com/Shop:shop/cart')])[
        'argocd/app-name'
      ],
    ).toBeUndefined();
    expect(
      stockOf([tracked('shop/cart', 'cart:example.com/Deployment:shop/cart')])[
        'argocd/app-name'
      ],
    ).toBeUndefined();
  });

  it('yield to those that the user set', () => {
    const own = {
      'backstage.io/kubernetes-id': 'Basket',
      'argocd/app-selector': 'team=retail',
    };
    expect(
      stockOf([
        declared('shop/cart', {
          component: 'cart',
          'argocd.argoproj.io/tracking-id': 'cart:apps/Deployment:shop/cart',
          ...own,
        }),
      ]),
    ).toEqual(own);
  });
});

describe('any history of changes', () => {
  const oneOf = fc.constantFrom;
  const owner = oneOf('a', 'b');
  const pods = oneOf({ app: 'x' }, { app: 'y' }, { app: 'x', tier: 'web' }, {});
  const where = { cluster: oneOf('eu', 'us'), namespace: oneOf('a', 'shop') };
  const workload = fc
    .record({
      ...where,
      name: oneOf('x', 'y', 'x-a'),
      kind: oneOf('Deployment', 'Service', 'Rollout'),
      born: fc.nat(2),
      labels: pods,
      borrows: fc.option(oneOf('x', 'y')),
      isCopy: oneOf(false, false, true),
      keys: fc.record(
        {
          component: oneOf('x', 'y'),
          owner,
          tags: oneOf('t', 'u'),
          'catalog-url': oneOf('https://a.example/', 'https://b.example/'),
        },
        { requiredKeys: [] },
      ),
    })
    .map(({ namespace, name, keys, labels, borrows, isCopy, ...rest }) =>
      declared(`${namespace}/${name}`, keys, {
        ...rest,
        podLabels: labels,
        selector: labels,
        ...(isCopy && name !== 'x' && { primaryOf: 'x' }),
        ...(rest.kind === 'Rollout' &&
          borrows && { workloadRef: { kind: 'Deployment', name: borrows } }),
      }),
    );
  const namespace = fc
    .record({ ...where, keys: fc.record({ owner }, { requiredKeys: [] }) })
    .map(item =>
      declared(item.namespace, item.keys, {
        kind: 'Namespace',
        cluster: item.cluster,
      }),
    );
  const step = fc.record({
    item: fc.oneof(
      { arbitrary: workload, weight: 4 },
      { arbitrary: namespace, weight: 1 },
    ),
    removes: oneOf(false, false, true),
    syncs: fc.boolean(),
  });
  const options = fc.record({
    adoption: oneOf(true, true, false),
    terasky: oneOf(undefined, undefined, {}),
    claims: oneOf([], [{ owner: 'group:default/a', namespaces: ['a'] }]),
  });
  const defined = (kind: string, name: string, by: string) => ({
    apiVersion: 'v1',
    kind,
    metadata: { name },
    spec: { owner: by },
  });
  const files = new Map(
    ['a', 'b'].map(name => [
      `https://${name}.example/`,
      {
        entities: [
          defined('Component', 'x', name),
          defined('Component', 'y', name),
          defined('API', 'shared', name),
        ],
        withdrawn: [],
        invalid: [],
      },
    ]),
  );

  it('before every cluster is read, ends in the catalog that the final state gives', () => {
    fc.assert(
      fc.property(
        fc.array(step, { maxLength: 60, size: 'max' }),
        options,
        (steps, settings) => {
          const catalog = modelCatalog(settings, files);
          catalog.world.isComplete = false;
          const state = new Map();
          for (const { item, removes, syncs } of steps) {
            catalog.index.set(
              item.object,
              removes ? undefined : item.declaration,
            );
            state.delete(JSON.stringify(item.object));
            if (!removes) state.set(JSON.stringify(item.object), item);
            if (syncs) catalog.sync();
          }
          const atOnce = modelCatalog(settings, files);
          atOnce.world.isComplete = false;
          for (const { object, declaration } of [...state.values()].reverse())
            atOnce.index.set(object, declaration);
          expect(catalog.sync()).toEqual(atOnce.sync());
          catalog.world.isComplete = atOnce.world.isComplete = true;
          expect(catalog.sync()).toEqual(atOnce.sync());
        },
      ),
      { seed: 1, numRuns: 300 },
    );
  });
});
