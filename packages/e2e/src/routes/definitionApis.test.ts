import { capstanRoles, waitFor } from '@capstan-gitops/devcluster';
import { parse } from 'yaml';
import { catalogStack } from '../catalog/__testUtils__/catalogStack';
import { namespace, workload } from '../catalog/__testUtils__/manifests';
import {
  bucket,
  claimedDatabase,
  CLOUD,
  composite,
  composition,
  crdOf,
  GROUP,
  installed,
  ownedBy,
  rgd,
  TOOLS,
  xrd,
} from '../operators/__testUtils__/compositionManifests';
import { statusRole } from '../operators/__testUtils__/manifests';
import { optIn, related } from '../operators/__testUtils__/operatorStack';
import { standIns } from './__testUtils__/standIns';

const DATABASES = `api:default/xdatabases.${GROUP}`;
const STORES = `api:default/stores.${GROUP}`;
const SHOPS = `api:default/shops.${GROUP}`;
const OWN_GROUPS =
  /platform\.example|cloud\.example|(?<!definitions\.)kro\.run/;

const database = (more = {}) =>
  xrd('XDatabase', {
    claim: 'Database',
    keys: { owner: 'retail', title: 'PostgreSQL', links: 'ftp://files' },
    ...more,
  });

/** A later definition, which names an owner of its own. */
const rival = ([definition]: any[], name = definition.metadata.name) => ({
  ...definition,
  metadata: {
    name,
    uid: `rival-${name}`,
    creationTimestamp: '2099-01-01T00:00:00Z',
    annotations: { 'farm.io/owner': 'payments' },
  },
});

function platformStack(objects: Record<string, object[][]>, capstan = {}) {
  const stack = catalogStack({
    on: standIns,
    clusters: Object.keys(objects),
    config: () => ({ host: { ownersOnly: true }, capstan }),
    async prepare() {
      for (const [name, own] of Object.entries(objects)) {
        await stack.clusters[name].admin.apply([
          ...TOOLS,
          namespace('crossplane-system'),
          namespace('shop', { owner: 'retail' }),
          namespace('pay', { owner: 'payments' }),
        ]);
        await put(name, own.flat());
      }
    },
  });
  async function put(cluster: string, all: object[]) {
    for (const it of all) await stack.clusters[cluster].restore(it);
  }
  return Object.assign(stack, {
    put,
    async apis() {
      const all = await stack.json('/api/catalog/entities?filter=kind=api');
      const names = all.map(it => it.metadata.name);
      return names.filter(it => OWN_GROUPS.test(it)).sort();
    },
    answers: (path: string, expected: object, team?: string) =>
      waitFor(async () => {
        const token = team && (await stack.backstage.signIn(`${team}-dev`));
        const body = await stack.json(`/api/capstan${path}`, { token });
        expect(body).toMatchObject(expected);
        return body;
      }),
    consumes: (ref: string, apis: string[]) =>
      stack.eventually(ref, found =>
        expect(related(found, 'consumesApi')).toEqual(apis),
      ),
  });
}

const usageOf = (ref: string) => `/entities/${ref.replace(':', '/')}/usage`;

describe('under default settings', () => {
  function provider(tag: string, kinds: number, failure?: string) {
    const objects = installed('Provider', 'provider-s3', tag, { failure });
    const names = Array.from({ length: kinds }, (_, at) => `Part${at}`);
    const crds = ['Bucket', ...names].map(it => crdOf(CLOUD, it));
    return [...objects, ...crds.map(it => ownedBy(objects[1], it))];
  }
  const stack = platformStack({
    staging: [
      database(),
      xrd('Store'),
      xrd('Shop'),
      // It asks for a claim that is taken, and so gets only its composite's CRD.
      xrd('XRival', { claim: 'Database' }).slice(0, 2),
      xrd('Hidden', { keys: { ignore: 'true' } }),
      rgd('Cache', { plural: 'cacheries' }),
      rgd('Policy', { failure: 'unknown field "replicaz"' }),
      [rival(rgd('Cache', { failure: 'the CRD is of another' }), 'a-cache')],
      // kro has yet to choose its plural.
      [{ ...rgd('Index')[0], status: undefined }],
      ['ops', 'protection'].map(it => crdOf(`${it}.crossplane.io`, 'Thing')),
      provider('v2.0.0', 210),
      installed('Function', 'function-go', 'v1.0.0'),
      installed('Configuration', 'istio', 'v1.0.0', {
        objectRefs: [
          { kind: 'CompositeResourceDefinition', name: `xdatabases.${GROUP}` },
        ],
      }),
      [composition('shop', 'function-go')],
      [workload('shop/cart', { component: 'cart' })],
      [workload('pay/till', { component: 'till' })],
      claimedDatabase('shop/orders', { component: 'cart' }),
      claimedDatabase('pay/ledger', { component: 'till' }),
      composite('Shop', 'shop/front', { component: 'cart' }, [
        composite('Store', 'shop/images', {}, [
          [bucket('shop/images', 'denied')],
        ]),
      ]),
    ],
    production: [
      database({ field: 'storage' }),
      provider('v1.0.0', 0, 'cannot establish control of Bucket'),
    ],
  });

  it('makes one API of each definition, and none of a claim or a provider', async () => {
    const api = await stack.eventually(DATABASES, ({ spec }) =>
      expect(spec.definition).toContain('storage'),
    );
    expect(api).toMatchObject({
      metadata: { title: 'PostgreSQL', tags: ['crd', 'crossplane'] },
      spec: { type: 'openapi', owner: 'group:default/retail' },
    });
    expect(
      Object.keys(JSON.parse(api.spec.definition).components.schemas),
    ).toEqual(['Database.v1', 'XDatabase.v1']);
    await stack.eventually(STORES, {
      spec: { owner: 'group:default/platform' },
    });
    await stack.eventually(`api:default/xrivals.${GROUP}`, {
      metadata: { title: `XRival (${GROUP})` },
    });
    await stack.eventually('crossplane');
    await waitFor(async () =>
      expect(await stack.apis()).toEqual([
        'cacheries.kro.run',
        'policies.kro.run',
        `shops.${GROUP}`,
        `stores.${GROUP}`,
        `xdatabases.${GROUP}`,
        `xrivals.${GROUP}`,
      ]),
    );
  });

  it('relates users, also through a nested instance', async () => {
    const cart = await stack.consumes('cart', [SHOPS, STORES, DATABASES]);
    expect(cart.metadata.annotations['capstan/instances']).not.toContain(
      'Store',
    );
    await stack.answers(usageOf(STORES), {
      clusters: [
        {
          cluster: 'staging',
          components: [
            { entityRef: 'component:default/cart', health: 'degraded' },
          ],
        },
      ],
    });
  });

  it('names only the users that the caller may see, and counts a claim once', async () => {
    const body = await stack.answers(
      usageOf(DATABASES),
      {
        clusters: [
          {
            instances: 2,
            components: [
              { entityRef: 'component:default/cart', health: 'healthy' },
            ],
            hiddenComponents: 1,
            usageKnown: true,
            definitions: [
              { health: 'healthy', problems: [expect.stringContaining('ftp')] },
            ],
          },
          { cluster: 'production', instances: 0 },
        ],
      },
      'retail',
    );
    expect(JSON.stringify(body)).not.toMatch(/till|ledger|payments/);
    const token = await stack.backstage.signIn('payments-dev');
    const statusOf = async (ref: string, init = {}) =>
      (await stack.backstage.fetch(`/api/capstan${usageOf(ref)}`, init)).status;
    expect(await statusOf(DATABASES, { token })).toBe(403);
    expect(await statusOf(DATABASES, { token: null })).toBe(401);
    expect(await statusOf('component:default/cart')).toBe(404);
  });

  it('says why a definition is inactive', () =>
    stack.answers(usageOf('api:default/policies.kro.run'), {
      clusters: [
        {
          definitions: [
            {
              health: 'degraded',
              message: expect.stringContaining('replicaz'),
            },
          ],
        },
      ],
    }));

  it('lets a refused definition say so, and change nothing of the API that it asked for', async () => {
    const ref = 'api:default/cacheries.kro.run';
    const { clusters } = await stack.answers(usageOf(ref), {
      clusters: [{ definitions: [{}, {}] }],
    });
    expect(clusters[0].definitions).toContainEqual(
      expect.objectContaining({ name: 'a-cache', health: 'degraded' }),
    );
    expect((await stack.get(ref)).spec.owner).toBe('group:default/platform');
  });

  it('shows each package with its reason, its drift and who relies on it', async () => {
    const cart = { entityRef: 'component:default/cart' };
    const {
      items: [{ concerns }],
    } = await stack.answers('/operators?operator=provider-s3', {
      items: [
        {
          crds: 211,
          installs: [
            {
              label: 'Crossplane Provider',
              versions: ['2.0.0'],
              health: 'healthy',
            },
            { versions: ['1.0.0'], health: 'degraded' },
          ],
          components: [cart],
        },
      ],
    });
    expect(concerns[0].message).toContain('cannot establish control of Bucket');
    expect(concerns[1].type).toBe('version-drift');
    expect(concerns).toHaveLength(23);
    await stack.answers('/operators/provider-s3', {
      installs: [
        { moreApis: 11, managers: [{ name: 'provider-s3-1a2b' }] },
        {},
      ],
    });
    // The failing Bucket is no fault of the function.
    await stack.answers('/operators?operator=function-go', {
      items: [
        { installs: [{ health: 'healthy' }], components: [cart], concerns: [] },
      ],
    });
    await stack.answers('/operators?operator=configuration-istio', {
      items: [
        {
          installs: [{ health: 'healthy' }],
          components: [cart, {}],
          usageKnown: true,
        },
      ],
    });
  });

  it("counts a definition's CRDs as its tool's, and not as an operator of their own", async () => {
    const { items } = await stack.answers('/operators', {
      items: expect.arrayContaining([
        expect.objectContaining({ id: 'kro', crds: 2 }),
      ]),
    });
    expect(items.map(it => it.id).sort()).toEqual([
      'configuration-istio',
      'crossplane',
      'function-go',
      'kro',
      'provider-s3',
    ]);
  });

  it('follows a schema, and removes the API with its definition', async () => {
    const ref = `api:default/xqueues.${GROUP}`;
    const queue = (field: string) => xrd('XQueue', { claim: 'Queue', field });
    const { admin } = stack.clusters.staging;
    for (const field of ['depth', 'width']) {
      await admin.apply(queue(field));
      await stack.eventually(ref, ({ spec }) =>
        expect(spec.definition).toContain(field),
      );
    }
    for (const it of queue('width')) await admin.delete(it);
    await stack.gone(ref);
  });
});

describe('through an outage, without operators', () => {
  const stack = platformStack(
    {
      staging: [
        xrd('Store'),
        xrd('Shop'),
        rgd('Cache', { plural: 'cacheries' }),
        [workload('shop/cart', { component: 'cart' })],
        composite('Shop', 'shop/front', { component: 'cart' }, [
          composite('Store', 'shop/images'),
        ]),
      ],
    },
    { operators: { enabled: false } },
  );

  it('changes no entity, says what it cannot read, and catches up', async () => {
    const { admin } = stack.clusters.staging;
    const refs = ['cart', SHOPS, STORES, 'api:default/cacheries.kro.run'];
    await stack.consumes('cart', [SHOPS, STORES]);
    for (const ref of [SHOPS, STORES])
      await stack.eventually(ref, found =>
        expect(related(found, 'apiConsumedBy')).toHaveLength(1),
      );
    await stack.eventually(refs[3], ({ spec }) =>
      expect(spec.definition).toContain('replicas'),
    );
    const before = await Promise.all(refs.map(stack.get));

    await stack.backstage.kill();
    const bindings = capstanRoles({}).filter(
      ({ kind, metadata }) =>
        kind.endsWith('Binding') &&
        /infrastructure|composed|operators/.test(metadata.name),
    );
    for (const it of bindings) await admin.delete(it);
    await stack.put(
      'staging',
      composite('Shop', 'shop/front', { component: 'cart' }),
    );
    await stack.backstage.restart();
    await stack.answers(usageOf(STORES), {
      clusters: [],
      gaps: [{ state: 'forbidden' }],
    });
    await admin.apply(workload('shop/marker', { component: 'marker' }));
    await stack.eventually('marker');
    expect(await Promise.all(refs.map(stack.get))).toEqual(before);

    await admin.apply(bindings);
    await stack.backstage.restart();
    await stack.consumes('cart', [SHOPS]);
  });
});

describe('beside plain CRDs', () => {
  const old = it => ({
    ...it,
    metadata: { ...it.metadata, creationTimestamp: '2020-01-01T00:00:00Z' },
  });
  const refusedXrd = (kind: string) => ({ ...rival(xrd(kind)), status: {} });
  const renamed = refusedXrd('Topic');
  renamed.metadata.name = `others.${GROUP}`;
  renamed.spec.names.plural = 'others';
  const [, revision, runtime] = installed('Provider', 'provider-s3', 'v1.0.0');
  const stack = platformStack(
    {
      staging: [
        [
          crdOf(GROUP, 'Store'),
          crdOf(GROUP, 'Topic'),
          crdOf('kro.run', 'Shop'),
        ].map(old),
        [
          refusedXrd('Store'),
          renamed,
          rival(rgd('Shop', { failure: 'taken' })),
        ],
        composite('Store', 'shop/images', { component: 'images' }),
        [runtime, crdOf(CLOUD, 'Bucket')],
        optIn('operator-evidence'),
        statusRole('crossplane-system/provider-s3-1a2b', `buckets.${CLOUD}`),
      ],
    },
    { operators: { groups: [GROUP, CLOUD, 'kro.run'] } },
  );

  it('leaves their APIs and objects alone, if a refused definition asks for their kinds', async () => {
    for (const ref of [
      STORES,
      `api:default/topics.${GROUP}`,
      'api:default/shops.kro.run',
    ])
      await stack.eventually(ref, {
        metadata: { tags: ['crd'] },
        spec: { owner: 'group:default/platform' },
      });
    expect(await stack.apis()).toHaveLength(4);
    await stack.put('staging', [
      workload('shop/marker', { component: 'marker' }),
    ]);
    await stack.eventually('marker');
    await stack.gone('images');
  });

  it('keeps the name of an operator that was known by its Deployment before its package', async () => {
    const ref = 'component:default/provider-s3-1a2b';
    const { metadata } = await stack.eventually(ref);
    await stack.backstage.kill();
    await stack.put('staging', [
      ...installed('Provider', 'provider-s3', 'v1.0.0'),
      ownedBy(revision, crdOf(CLOUD, 'Bucket')),
    ]);
    await stack.backstage.restart();
    await stack.eventually(ref, {
      metadata: {
        uid: metadata.uid,
        annotations: { 'capstan/operator': 'provider-s3' },
      },
    });
    await stack.answers('/operators?operator=provider-s3', {
      items: [{ entityRef: ref }],
    });
  });
});

describe('in the TeraSky mode', () => {
  const stack = platformStack(
    {
      staging: [
        database({
          versions: ['v1beta1', 'v1'],
          keys: {
            'terasky.backstage.io/api-annotations': 'example.com/tier=gold',
          },
        }),
        xrd('Store', {
          keys: { 'terasky.backstage.io/exclude-from-catalog': 'true' },
        }),
        rgd('Cache'),
        [composition('store', 'function-go')],
        composite('Store', 'shop/images'),
      ],
    },
    { workloads: { terasky: { enabled: true } } },
  );

  it("follows a Composition's functions, and keeps them while they cannot be read", async () => {
    const { admin } = stack.clusters.staging;
    const runs = (functions: string, more = {}) =>
      stack.eventually('images', {
        metadata: {
          annotations: {
            'terasky.backstage.io/composition-functions': functions,
          },
          ...more,
        },
      });
    await runs('function-go');
    const longer = composition('store', 'function-kcl');
    for (const name of ['auto-ready', 'function-kcl'])
      longer.spec.pipeline.push({ step: name, functionRef: { name } });
    await stack.put('staging', [longer]);
    await runs('function-kcl,auto-ready');

    await stack.backstage.kill();
    for (const role of capstanRoles({}).filter(it => it.rules))
      await admin.apply({
        ...role,
        rules: role.rules.map(it => ({
          ...it,
          resources: it.resources?.filter(one => one !== 'compositions'),
        })),
      });
    await stack.put('staging', [
      composition('store', 'function-unseen'),
      ...composite('Store', 'shop/images', { title: 'Images' }),
    ]);
    await stack.backstage.restart();
    await runs('function-kcl,auto-ready', { title: 'Images' });
  });

  it("makes TeraSky's API of each version", async () => {
    const name = `database-${GROUP}--v1beta1`;
    const { spec } = await stack.eventually(`api:default/${name}`, {
      metadata: {
        title: name,
        tags: ['crossplane'],
        annotations: { 'example.com/tier': 'gold' },
      },
      spec: {
        type: 'crd',
        lifecycle: 'production',
        owner: 'group:default/kubernetes-auto-ingested',
        system: 'system:default/kubernetes-auto-ingested',
      },
    });
    expect(parse(spec.definition)).toMatchObject({
      kind: 'CustomResourceDefinition',
      spec: { names: { kind: 'XDatabase' }, versions: [{ name: 'v1beta1' }] },
    });
    await waitFor(async () =>
      expect(await stack.apis()).toEqual([
        'cache-kro.run--v1',
        `database-${GROUP}--v1`,
        name,
      ]),
    );
  });
});
