import { entityChannel } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  capstanRoles,
  FLUX_KINDS,
  installStandInCrds,
  waitFor,
} from '@capstan-gitops/devcluster';
import { once } from 'node:events';
import { catalogStack } from '../catalog/__testUtils__/catalogStack';
import { namespace, workload } from '../catalog/__testUtils__/manifests';
import {
  application,
  create,
  openArgoCrds,
  setStatus,
} from '../rollouts/__testUtils__/argo';
import { standIns } from '../routes/__testUtils__/standIns';

const [A, B] = [...'ab'].map(it => it.repeat(40));
const BETAS = {
  Kustomization: 'v1beta2',
  HelmRelease: 'v2beta1',
  GitRepository: 'v1beta2',
};
const OLD_KINDS = FLUX_KINDS.filter(it => BETAS[it.kind]).map(it => ({
  ...it,
  apiVersion: it.apiVersion.replace(/v\d$/, BETAS[it.kind]),
}));

function flux(
  kind: string,
  name: string,
  spec,
  { labels = {}, kinds = FLUX_KINDS } = {},
) {
  const { apiVersion } = kinds.find(it => it.kind === kind);
  return {
    apiVersion,
    kind,
    metadata: { namespace: 'flux-system', name, labels },
    spec,
  };
}

const ready = (status = 'True', reason = 'Succeeded', message = '') => [
  {
    type: 'Ready',
    status,
    reason,
    message,
    lastTransitionTime: new Date().toISOString(),
  },
];

const addSource = (cluster, name = 'ops', kinds = FLUX_KINDS) =>
  create(
    cluster,
    flux(
      'GitRepository',
      name,
      { url: 'https://bot:hunter2@github.com/shop/ops' },
      { kinds },
    ),
    {
      conditions: ready(),
      artifact: { revision: `main@sha1:${A}` },
    },
  );

// Staging has Flux and Argo CD, and deploys to production too. Production has neither at
// first. Edge has Flux, and the roles of before Capstan read it.
const stack = catalogStack({
  clusters: ['staging', 'production', 'edge'],
  on: standIns,
  config: () => ({
    capstan: {
      rollouts: {
        flux: {
          hubs: [
            {
              cluster: 'staging',
              destinations: [
                {
                  namespace: 'flux-system',
                  secretName: 'prod',
                  cluster: 'production',
                },
                { namespace: 'fleet', secretName: 'edge', cluster: 'egde' },
              ],
            },
          ],
        },
      },
    },
  }),
  async prepare() {
    const { staging, edge } = stack.clusters;
    for (const { admin } of Object.values(stack.clusters))
      await admin.apply([
        namespace('flux-system'),
        namespace('shop', { owner: 'retail' }),
        namespace('stores', { owner: 'stores' }),
      ]);
    await staging.admin.apply([...openArgoCrds(), namespace('argocd')]);
    for (const cluster of [staging, edge])
      await installStandInCrds(cluster, FLUX_KINDS);
    await edge.admin.delete(
      capstanRoles({}).find(it => it.metadata.name === 'capstan-flux'),
    );
    await addSource(staging);
  },
});

const kustomization = (name: string, spec = {}, options = {}) =>
  flux(
    'Kustomization',
    name,
    { path: name, sourceRef: { kind: 'GitRepository', name: 'ops' }, ...spec },
    options,
  );

const applied = (name: string, more = {}) => ({
  conditions: ready(),
  observedGeneration: 1,
  lastAppliedRevision: `main@sha1:${A}`,
  lastAttemptedRevision: `main@sha1:${A}`,
  inventory: { entries: [{ id: `shop_${name}_apps_Deployment`, v: 'v1' }] },
  ...more,
});

const labelsOf = (name: string, tool = 'kustomize') => ({
  [`${tool}.toolkit.fluxcd.io/name`]: name,
  [`${tool}.toolkit.fluxcd.io/namespace`]: 'flux-system',
});

const labelled = (name: string, labels = labelsOf(name), space = 'shop') =>
  workload(`${space}/${name}`, { component: name }, { labels });

const placementOf = async (name: string, cluster = 'staging') =>
  (await stack.deployments(name)).placements.find(it => it.cluster === cluster);
const shows = (name: string, expected: object, cluster?: string) =>
  waitFor(async () => {
    const placement = await placementOf(name, cluster);
    expect(placement).toMatchObject(expected);
    return placement;
  });
const fluxGapsOf = ({ gaps = [] }) => gaps.filter(it => it.part === 'flux');

it('shows a rolled back release with its chain and cause, and none of its values', async () => {
  const { staging } = stack.clusters;
  const chart = {
    spec: {
      chart: 'charts/cart',
      sourceRef: { kind: 'GitRepository', name: 'ops' },
    },
  };
  const cause = {
    type: 'Released',
    status: 'False',
    reason: 'UpgradeFailed',
    message: 'hunter2 is not ready',
  };
  await create(staging, kustomization('releases'), {
    ...applied('none'),
    inventory: {
      entries: [{ id: 'flux-system_cart_helm.toolkit.fluxcd.io_HelmRelease' }],
    },
  });
  await create(
    staging,
    flux(
      'HelmRelease',
      'cart',
      { chart, values: { password: 'hunter2' } },
      { labels: labelsOf('releases') },
    ),
    {
      inventory: applied('cart').inventory,
      conditions: [
        ...ready('False', 'RollbackSucceeded'),
        cause,
        { type: 'Remediated', status: 'True', reason: 'RollbackSucceeded' },
      ],
      history: [
        { version: 3, status: 'deployed', chartVersion: '1.0.0' },
        { version: 2, status: 'failed', chartVersion: '2.0.0' },
      ],
    },
  );
  await staging.admin.apply(labelled('cart', labelsOf('cart', 'helm')));

  const placement = await shows('cart', {
    delivery: {
      provider: 'flux',
      kind: 'HelmRelease',
      health: 'degraded',
      message: '… is not ready',
      sources: [{ type: 'chart', revision: '1.0.0' }],
      chain: [
        { role: 'source', name: 'ops' },
        {
          role: 'parent',
          name: 'releases',
          source: { url: `https://github.com/shop/ops/commit/${A}` },
        },
        { role: 'source', name: 'ops' },
      ],
    },
    diagnoses: [{ title: 'Change was rolled back', undelivered: true }],
  });
  const list = await stack.json('/api/capstan/environments?search=cart');
  expect(list.items).toMatchObject([{ delivery: { phase: 'Rolled back' } }]);
  expect(JSON.stringify([placement, list])).not.toContain('hunter2');
});

it('signals a failure of the source, and keeps a failure through a retry', async () => {
  const { staging } = stack.clusters;
  const source = await addSource(staging, 'web');
  const object = kustomization('web', {
    sourceRef: { kind: 'GitRepository', name: 'web' },
  });
  await create(staging, object, applied('web'));
  await staging.admin.apply(labelled('web'));
  await shows('web', { delivery: { health: 'healthy' } });

  const url = `${stack.backstage.url.replace('http', 'ws')}/api/signals`;
  const socket = new WebSocket(url, await stack.backstage.signIn('retail-dev'));
  await once(socket, 'open');
  let shown;
  socket.onmessage = async () => {
    shown = await placementOf('web').catch(() => undefined);
  };
  socket.send(
    JSON.stringify({
      action: 'subscribe',
      channel: entityChannel('component:default/web'),
    }),
  );
  // A subscription is not acknowledged, so the error changes until a signal comes.
  let tries = 0;
  await waitFor(async () => {
    if (shown?.delivery.phase === 'Source failing') return true;
    await setStatus(staging, source, {
      ...source.status,
      conditions: ready('False', 'GitOperationFailed', `try ${++tries}`),
    });
    return false;
  });
  socket.close();

  const at = conditions =>
    applied('web', { conditions, lastAttemptedRevision: `main@sha1:${B}` });
  await setStatus(
    staging,
    object,
    at(ready('False', 'BuildFailed', 'bad YAML')),
  );
  const before = await shows('web', { delivery: { message: 'bad YAML' } });
  // The inventory changes too, to show that the retry has been seen.
  await staging.admin.apply(labelled('web-worker', labelsOf('web')));
  const retry = at(ready('Unknown', 'Progressing'));
  retry.inventory.entries.push(...applied('web-worker').inventory.entries);
  await setStatus(staging, object, retry);
  await shows('web-worker', { delivery: { name: 'web' } });
  const after = await placementOf('web');
  expect([after.delivery.error, after.diagnoses]).toEqual([
    before.delivery.error,
    before.diagnoses,
  ]);
});

it("answers a forged label alike, whether or not it names another team's object", async () => {
  const { staging } = stack.clusters;
  await staging.admin.apply([
    labelled('spy', labelsOf('ledger'), 'stores'),
    labelled('ledger'),
  ]);
  const before = await shows('spy', {
    gaps: [{ part: 'flux', state: 'unmatched' }],
  });
  await create(staging, kustomization('ledger'), applied('ledger'));
  await shows('ledger', { delivery: { name: 'ledger' } });
  const after = await placementOf('spy');
  expect([after.delivery, after.gaps]).toEqual([undefined, before.gaps]);
});

it("joins a hub's object to the paired cluster, and not to its own", async () => {
  const { staging, production } = stack.clusters;
  await create(
    staging,
    kustomization('api', { kubeConfig: { secretRef: { name: 'prod' } } }),
    applied('api'),
  );
  for (const { admin } of [staging, production])
    await admin.apply(labelled('api'));
  await shows(
    'api',
    { delivery: { cluster: 'staging', sources: [{ revision: A }] } },
    'production',
  );
  expect(
    (await shows('api', { gaps: [{ state: 'unmatched' }] })).delivery,
  ).toBeUndefined();
});

it('tells of a cluster that is misspelt in the pairing', async () =>
  expect((await stack.json('/api/capstan/clusters')).errors).toEqual([
    'capstan.rollouts.flux.hubs names "egde", but no cluster of that name is supplied.',
  ]));

it('gives Argo CD and Flux each the workloads that it lists, whatever marks are left', async () => {
  const { staging } = stack.clusters;
  const destination = { name: 'in-cluster', namespace: 'shop' };
  const resource = {
    group: 'apps',
    kind: 'Deployment',
    namespace: 'shop',
    name: 'to-argo',
  };
  await staging.admin.apply(application('both', destination, B, [resource]));
  await create(staging, kustomization('both'), applied('to-flux'));
  for (const name of ['to-argo', 'to-flux']) {
    const keys = {
      component: name,
      'argocd.argoproj.io/tracking-id': `both:apps/Deployment:shop/${name}`,
    };
    await staging.admin.apply(
      workload(`shop/${name}`, keys, { labels: labelsOf('both') }),
    );
  }
  const toArgo = await shows('to-argo', { delivery: { provider: 'argocd' } });
  const toFlux = await shows('to-flux', { delivery: { provider: 'flux' } });
  expect([toArgo.gaps, toFlux.gaps, toFlux.argo]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

it('finds what applied the custom resource that owns a workload', async () => {
  const { staging } = stack.clusters;
  const inventory = { entries: [{ id: 'shop_bus_kafka.strimzi.io_Kafka' }] };
  await create(staging, kustomization('bus'), applied('', { inventory }));
  const broker = labelled('broker', {});
  broker.metadata.ownerReferences = [
    {
      apiVersion: 'kafka.strimzi.io/v1',
      kind: 'Kafka',
      name: 'bus',
      uid: 'bus',
      controller: true,
    },
  ];
  await staging.admin.apply(broker);
  const { gaps } = await shows('broker', { delivery: { name: 'bus' } });
  expect(gaps).toBeUndefined();
});

it('asks nothing of a cluster without Flux, and reads its beta versions once it is installed', async () => {
  const { production } = stack.clusters;
  await production.admin.apply(labelled('late', {}));
  await stack.sourceState('production', 'Kustomization', 'not-installed');
  expect(
    (await shows('late', { observed: true }, 'production')).gaps,
  ).toBeUndefined();
  // A spoke has Flux's labels, and none of its kinds.
  const unpaired = {
    ...labelsOf('apps'),
    'kustomize.toolkit.fluxcd.io/namespace': 'tenants',
  };
  await production.admin.apply(labelled('spoke', unpaired));
  await shows('spoke', { gaps: [{ state: 'unmatched' }] }, 'production');
  const plurals = FLUX_KINDS.map(it => it.plural);
  const asked = () =>
    production.requests().filter(it => plurals.includes(it.resource));
  expect(asked()).toEqual([]);

  await installStandInCrds(production, OLD_KINDS);
  await addSource(production, 'ops', OLD_KINDS);
  await create(
    production,
    kustomization('late', {}, { kinds: OLD_KINDS }),
    applied('late', { lastAppliedRevision: `main/${A}` }),
  );
  await production.admin.apply(labelled('late'));
  const sources = [{ url: `https://github.com/shop/ops/commit/${A}` }];
  await shows(
    'late',
    { delivery: { cluster: 'production', sources } },
    'production',
  );
  expect(asked().map(it => it.verb)).toContain('watch');
});

it('shows a missing role only on the workloads that Flux has labelled', async () => {
  const plain = labelled('plain', {});
  plain.metadata.ownerReferences = [
    {
      apiVersion: 'example.com/v1',
      kind: 'App',
      name: 'plain',
      uid: 'plain',
      controller: true,
    },
  ];
  await stack.clusters.edge.admin.apply([plain, labelled('unread')]);
  await waitFor(async () =>
    expect(fluxGapsOf(await placementOf('unread', 'edge'))).toMatchObject([
      { state: 'forbidden' },
    ]),
  );
  expect(fluxGapsOf(await shows('plain', { observed: true }, 'edge'))).toEqual(
    [],
  );
  for (const path of ['environments', 'clusters'])
    expect(
      JSON.stringify(await stack.json(`/api/capstan/${path}`)),
    ).not.toContain('"forbidden"');
});
