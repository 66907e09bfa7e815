import { installStandInCrds, waitFor } from '@capstan-gitops/devcluster';
import {
  catalogStack,
  placementsOf,
  problemsOf,
} from './__testUtils__/catalogStack';
import {
  catalogInfo,
  entity,
  namespace,
  workload,
} from './__testUtils__/manifests';
import { untilOlder } from './__testUtils__/untilOlder';

const KNATIVE = 'serving.knative.dev/v1';

const stack = catalogStack({
  clusters: ['staging', 'production'],
  config: () => ({
    host: { ownersOnly: true },
    capstan: {
      workloads: {
        extraKinds: [
          { kind: 'Job', group: 'batch', version: 'v1', plural: 'jobs' },
          {
            kind: 'Service',
            group: 'serving.knative.dev',
            version: 'v1',
            plural: 'services',
          },
        ],
        claims: [{ owner: 'stores', namespaces: ['stores-*'] }],
      },
    },
  }),
  async prepare() {
    for (const cluster of Object.values(stack.clusters)) {
      await cluster.admin.apply(
        ['shop', 'shop-stg', 'shop-prod', 'shop-eu', 'stores-eu', 'guest'].map(
          name => namespace(name),
        ),
      );
      await installStandInCrds(cluster, [
        { apiVersion: KNATIVE, kind: 'Service', plural: 'services' },
      ]);
      await cluster.kubectl([
        'create',
        'clusterrole',
        'jobs',
        '--verb=list,watch',
        '--resource=jobs,services.serving.knative.dev',
      ]);
      await cluster.kubectl([
        'create',
        'clusterrolebinding',
        'jobs',
        '--clusterrole=jobs',
        '--serviceaccount=backstage:capstan',
      ]);
    }
  },
});
const apply = objects => stack.clusters.production.admin.apply(objects);
const remove = object => stack.clusters.production.admin.delete(object);

describe('annotated workloads', () => {
  it('tells a Knative Service from the core Service of the same name', async () => {
    const keys = { component: 'hello', owner: 'retail' };
    const core = workload('shop/hello', keys, { kind: 'Service' });
    const knative = {
      apiVersion: KNATIVE,
      kind: 'Service',
      metadata: core.metadata,
      spec: { template: { spec: { containers: [{ image: 'hello:2' }] } } },
      status: {
        conditions: [
          { type: 'Ready', status: 'False', reason: 'RevisionFailed' },
        ],
      },
    };
    const recorded = (count: number) =>
      stack.eventually('hello', found =>
        expect(placementsOf(found)).toHaveLength(count),
      );

    await apply([core, knative]);
    await recorded(2);

    const { placements } = await stack.deployments('hello');
    expect(placements).toMatchObject([
      {
        kind: 'Service',
        group: 'serving.knative.dev',
        images: ['hello:2'],
        health: 'degraded',
        message: 'RevisionFailed',
      },
      { kind: 'Service', images: [], message: 'ClusterIP 80/TCP' },
    ]);
    const { items } = await stack.json(
      '/api/capstan/environments?search=hello',
    );
    expect(items).toMatchObject([
      { name: 'hello', group: 'serving.knative.dev', health: 'degraded' },
    ]);

    await remove(core);
    await recorded(1);
    expect((await stack.deployments('hello')).placements).toMatchObject([
      { group: 'serving.knative.dev' },
    ]);
  });

  it('makes a component of every kind, follows an edit, and removes it with its workload', async () => {
    const kinds = [
      'Deployment',
      'StatefulSet',
      'DaemonSet',
      'CronJob',
      'Service',
      'Job',
    ];
    const objects = kinds.map(kind =>
      workload(
        `shop/a-${kind.toLowerCase()}`,
        { component: `a-${kind}`, owner: 'retail' },
        { kind },
      ),
    );
    await apply([workload('shop/unannotated'), ...objects]);
    for (const { metadata, kind } of objects) {
      const found = await stack.eventually(metadata.name, {
        metadata: {
          k8sAnnotationSync: true,
          k8sNamespace: 'shop',
          k8sEnvironment: 'production',
        },
        spec: { type: 'service', owner: 'group:default/retail' },
      });
      expect(placementsOf(found)).toEqual([
        `production/shop/${kind}/${metadata.name}`,
      ]);
    }
    expect(await stack.has('unannotated')).toBe(false);

    await apply(
      workload('shop/a-deployment', {
        component: 'a-deployment',
        owner: 'payments',
      }),
    );
    await stack.eventually('a-deployment', {
      relations: [{ type: 'ownedBy', targetRef: 'group:default/payments' }],
    });

    await apply(workload('shop/a-deployment', { component: 'renamed' }));
    await remove(objects[1]);
    await stack.eventually('renamed');
    await stack.gone('a-deployment');
    await stack.gone('a-statefulset');
  });

  it('carries every annotation into the entity and its relations', async () => {
    await apply(
      workload('shop/full', {
        component: 'full',
        owner: 'payments',
        title: 'Full Service',
        description: 'Takes orders',
        type: 'website',
        lifecycle: 'experimental',
        system: 'checkout',
        environment: 'canary',
        tags: 'go, grpc',
        links: 'Runbook|https://example.com/runbook',
        'depends-on': 'resource:orders-db, cart',
        'provides-apis': 'orders',
        'consumes-apis': 'pay/charges',
        'argocd.argoproj.io/tracking-id':
          'argocd_full:apps/Deployment:shop/full',
      }),
    );
    const found = await stack.eventually('full', {
      metadata: {
        title: 'Full Service',
        description: 'Takes orders',
        tags: ['go', 'grpc'],
        links: [{ title: 'Runbook', url: 'https://example.com/runbook' }],
        annotations: {
          'capstan/environments': 'canary',
          'backstage.io/kubernetes-label-selector': 'app=full',
          'backstage.io/kubernetes-namespace': 'shop',
          'argocd/app-name': 'full',
          'argocd/app-namespace': 'argocd',
        },
      },
      spec: { type: 'website', lifecycle: 'experimental' },
    });
    expect(
      found.relations
        .map(({ type, targetRef }) => `${type} ${targetRef}`)
        .sort(),
    ).toEqual([
      'consumesApi api:pay/charges',
      'dependsOn component:default/cart',
      'dependsOn resource:default/orders-db',
      'ownedBy group:default/payments',
      'partOf system:default/checkout',
      'providesApi api:default/orders',
    ]);
    expect(found.status).toBeUndefined();
  });

  it('keeps one entity for many placements, and hides none behind a namespace', async () => {
    const staged = workload('shop-stg/basket', {
      component: 'basket',
      owner: 'retail',
    });
    await stack.clusters.staging.admin.apply(staged);
    await apply(workload('shop-prod/basket', { component: 'basket' }));
    const both = await stack.eventually('basket', found =>
      expect(placementsOf(found)).toHaveLength(2),
    );
    expect(
      both.metadata.annotations['backstage.io/kubernetes-namespace'],
    ).toBeUndefined();
    expect(await stack.deployments('basket')).toMatchObject({
      environments: ['staging', 'production'],
      placements: [
        {
          cluster: 'production',
          namespace: 'shop-prod',
          images: ['registry.example.com/app:1'],
          replicas: { ready: 0, desired: 1 },
          health: 'progressing',
        },
        { cluster: 'staging', environment: 'staging' },
      ],
    });

    await stack.clusters.staging.admin.delete(staged);
    const one = await stack.eventually('basket', found =>
      expect(placementsOf(found)).toEqual([
        'production/shop-prod/Deployment/basket',
      ]),
    );
    expect(one.metadata.uid).toBe(both.metadata.uid);
  });

  it('writes nothing to the catalog when replicas or images change', async () => {
    const object = await apply(
      workload('shop/steady', { component: 'steady', owner: 'retail' }),
    );
    const before = await stack.eventually('steady');
    await stack.clusters.production.kubectl([
      '-n',
      'shop',
      'set',
      'image',
      'deployment/steady',
      'app=app:2',
    ]);
    await stack.clusters.production.admin.patch(object, {
      spec: { replicas: 7 },
    });
    await apply(workload('shop/after-steady', { component: 'after-steady' }));
    await stack.eventually('after-steady');
    expect((await stack.deployments('steady')).placements).toMatchObject([
      { images: ['app:2'], replicas: { desired: 7 } },
    ]);
    expect((await stack.get('steady')).metadata.etag).toBe(
      before.metadata.etag,
    );
  });

  it("follows the Namespace's owner, unless the workload names its own", async () => {
    await apply([
      namespace('mall', { owner: 'retail', system: 'mall', environment: 'eu' }),
      workload('mall/cart', { component: 'cart' }),
      workload('mall/till', { component: 'till', owner: 'payments' }),
    ]);
    await stack.eventually('cart', {
      metadata: { k8sEnvironment: 'eu' },
      spec: { owner: 'group:default/retail', system: 'system:default/mall' },
    });
    await apply(
      namespace('mall', { owner: 'user:retail-dev', system: 'outlet' }),
    );
    await stack.eventually('cart', {
      metadata: { k8sEnvironment: 'production' },
      spec: { owner: 'user:default/retail-dev' },
    });
    await stack.eventually('till', {
      spec: {
        owner: 'group:default/payments',
        system: 'system:default/outlet',
      },
    });
  });

  it('lets the oldest workload win, and names both on the entity', async () => {
    const keys = { component: 'disputed', owner: 'retail' };
    const older = await apply(workload('shop/z-old', { ...keys, type: 'old' }));
    await untilOlder(older);
    await apply(workload('shop-eu/a-new', { ...keys, type: 'new' }));
    const found = await stack.eventually('disputed', item =>
      expect(problemsOf(item)).toMatch(/shop\/z-old.*shop-eu\/a-new/),
    );
    expect(found.spec.type).toBe('old');

    await remove(older);
    await stack.eventually('disputed', item =>
      expect([item.spec.type, item.status]).toEqual(['new', undefined]),
    );
  });

  it('flags an unknown owner until its Group appears', async () => {
    await apply(
      workload('shop/stray', { component: 'stray', owner: 'logistics' }),
    );
    await stack.eventually('stray', found =>
      expect(problemsOf(found)).toContain(
        'group:default/logistics is not in the catalog',
      ),
    );

    const org = await (await fetch(stack.git.fileUrl('org.yaml'))).text();
    await stack.git.commit({
      'org.yaml': `${org}\n---\n${catalogInfo(entity('Group', 'logistics'))}`,
    });
    await stack.backstage.fetch('/api/catalog/refresh', {
      method: 'POST',
      body: '{"entityRef":"group:default/retail"}',
    });
    await stack.eventually('stray', found =>
      expect(found.status).toBeUndefined(),
    );
  });

  it('makes a valid entity of bad values, and lists what it changed', async () => {
    const longName = `inventory-${'x'.repeat(60)}`;
    await apply([
      workload(`shop/${longName}`, {
        component: longName,
        owner: ' Retail\r\n',
        tags: 'Vue.js',
        links:
          '[{"url": "javascript:alert(1)"}, {"$text": "http://127.0.0.1/secret"}]',
      }),
      workload('shop/nameless', { component: '???' }),
    ]);
    const problems = await waitFor(async () => {
      const { items } = await stack.json(
        '/api/capstan/problems?cluster=production&limit=200',
      );
      expect(items).toContainEqual(
        expect.objectContaining({
          type: 'rejected',
          annotation: 'farm.io/component',
          object: expect.objectContaining({ name: 'nameless' }),
        }),
      );
      const own = items.filter(({ object }) => object.name === longName);
      expect(own).toHaveLength(4);
      expect(own[0].entityRef).toBeDefined();
      return own;
    });
    const found = await stack.eventually(problems[0].entityRef, {
      metadata: {
        name: expect.stringMatching(/^inventory-x{44}-[0-9a-f]{8}$/),
        tags: ['vue-js'],
      },
      spec: { owner: 'group:default/retail' },
    });
    expect(found.metadata.links).toBeUndefined();
    expect(problemsOf(found)).toContain('A value was changed to "vue-js"');
    expect(JSON.stringify(found)).not.toContain('javascript');
    expect(
      JSON.stringify((await stack.deployments(found.metadata.name)).problems),
    ).toContain('Vue.js');
  });

  it('refuses a claim from a namespace that the owner has not allowed, even an older one', async () => {
    await untilOlder(
      await apply(workload('guest/pos', { component: 'pos', owner: 'retail' })),
    );
    await apply([
      workload('guest/forged', { component: 'forged', owner: 'stores' }),
      workload('stores-eu/pos', { component: 'pos', owner: 'stores' }),
    ]);
    const found = await stack.eventually('pos', {
      spec: { owner: 'group:default/stores' },
    });
    expect(placementsOf(found)).toEqual([
      'production/stores-eu/Deployment/pos',
    ]);
    expect(problemsOf(found)).toMatch(/guest\/pos.*may not claim/);
    expect((await stack.deployments('pos')).placements).toMatchObject([
      { namespace: 'stores-eu' },
    ]);
    expect(await stack.has('forged')).toBe(false);
    const token = await stack.backstage.signIn('retail-dev');
    await waitFor(async () =>
      expect(
        await stack.json('/api/capstan/environments?search=pos', { token }),
      ).toMatchObject({ items: [{ namespace: 'guest', name: 'pos' }] }),
    );
    const { items } = await stack.json('/api/capstan/problems?limit=200');
    expect(items).toContainEqual(
      expect.objectContaining({
        type: 'claim-refused',
        entityRef: 'component:default/forged',
      }),
    );
  });

  it('puts back an entity that someone deleted from the catalog', async () => {
    await apply(workload('shop/phoenix', { component: 'phoenix' }));
    const { uid } = (await stack.eventually('phoenix')).metadata;
    await stack.backstage.fetch(`/api/catalog/entities/by-uid/${uid}`, {
      method: 'DELETE',
    });
    await stack.eventually('phoenix', found =>
      expect(found.metadata.uid).not.toBe(uid),
    );
  });
});

describe('an entity that is registered from Git', () => {
  const inGit = {
    spec: { type: 'website', owner: 'payments' },
    metadata: { description: 'From Git' },
  };
  const synced = {
    ...inGit,
    metadata: { ...inGit.metadata, k8sAnnotationSync: true },
  };
  const define = async (name: string, metadata = {}, spec = {}) => {
    await stack.git.commit({
      [`${name}.yaml`]: catalogInfo(
        entity('Component', name, spec, { ...inGit.metadata, ...metadata }),
      ),
    });
    return stack.register(`${name}.yaml`);
  };

  it('gains the facts when it came first, and loses only those with the workload', async () => {
    await define('git-first');
    await stack.eventually('git-first');
    const object = await apply(
      workload('shop/git-first', {
        component: 'git-first',
        owner: 'payments',
        description: 'From the cluster',
      }),
    );
    await stack.eventually('git-first', synced);

    await remove(object);
    const after = await stack.eventually('git-first', found =>
      expect(found.metadata.k8sAnnotationSync).toBeUndefined(),
    );
    expect(after).toMatchObject(inGit);
    expect(
      Object.keys(after.metadata.annotations).filter(key =>
        /capstan|kubernetes/.test(key),
      ),
    ).toEqual([]);
  });

  it('takes over when it comes second, and hands back when it is unregistered', async () => {
    await apply(
      workload('shop/git-second', {
        component: 'git-second',
        owner: 'payments',
      }),
    );
    const derived = await stack.eventually('git-second');
    const unregister = await define('git-second');
    expect((await stack.eventually('git-second', synced)).metadata.uid).toBe(
      derived.metadata.uid,
    );

    await unregister();
    await stack.eventually('git-second', {
      spec: { type: 'service', owner: 'group:default/payments' },
    });
  });

  it("keeps the user's Kubernetes namespace, and looks for workloads there", async () => {
    await apply([
      workload('shop/moved', { component: 'moved' }),
      workload('shop-eu/moved'),
    ]);
    await define('moved', {
      annotations: { 'backstage.io/kubernetes-namespace': 'shop-eu' },
    });
    const found = await stack.eventually('moved', synced);
    expect(
      found.metadata.annotations['backstage.io/kubernetes-namespace'],
    ).toBe('shop-eu');
    expect((await stack.deployments('moved')).placements).toMatchObject([
      { namespace: 'shop-eu', linkedBy: 'selector' },
      { namespace: 'shop', linkedBy: 'annotation' },
    ]);
  });

  it("cannot reach another team's workloads by a selector or by forged facts", async () => {
    await apply([
      workload(
        'shop/vault',
        { component: 'vault' },
        { labels: { tier: 'secret' } },
      ),
      workload(
        'shop/safe',
        { owner: 'retail' },
        { labels: { tier: 'secret' } },
      ),
      workload('shop/open', {}, { labels: { tier: 'secret' } }),
    ]);
    const forged = [
      {
        cluster: 'production',
        namespace: 'shop',
        kind: 'Deployment',
        name: 'vault',
        linkedBy: 'adoption',
      },
    ];
    await define('snoop', {
      annotations: {
        'backstage.io/kubernetes-label-selector': 'tier=secret',
        'capstan/placements': JSON.stringify(forged),
      },
    });
    await stack.eventually('vault');
    expect(placementsOf(await stack.eventually('snoop'))).toEqual([]);
    expect((await stack.deployments('snoop')).placements).toMatchObject([
      { name: 'open' },
    ]);
  });
});

describe('the routes', () => {
  it("serve an entity's live data to its owners only, under an owners-only policy", async () => {
    await apply([
      workload('shop/mine', { component: 'mine', owner: 'retail' }),
      workload('shop/theirs', { component: 'theirs', owner: 'payments' }),
    ]);
    await stack.eventually('mine');
    await stack.eventually('theirs');
    const token = await stack.backstage.signIn('retail-dev');
    const statusOf = async (name: string, as) =>
      (
        await stack.backstage.fetch(
          `/api/capstan/entities/component/default/${name}/deployments`,
          { token: as },
        )
      ).status;
    expect(await statusOf('mine', token)).toBe(200);
    expect(await statusOf('MINE', token)).toBe(200);
    expect(await statusOf('theirs', token)).toBe(403);
    expect(await statusOf('absent', token)).toBe(404);
    expect(await statusOf('mine', null)).toBe(401);
  });

  it.each(['limit=0', 'limit=201', 'offset=x', 'cluster=a&cluster=b'])(
    'refuse %s by name',
    async query => {
      const response = await stack.backstage.fetch(
        `/api/capstan/problems?${query}`,
      );
      expect(response.status).toBe(400);
      expect((await response.json()).error.message).toMatch(
        new RegExp(`^${query.split('=')[0]}: `),
      );
    },
  );
});
