import { waitFor } from '@capstan-gitops/devcluster';
import {
  catalogStack,
  placementsOf,
} from '../catalog/__testUtils__/catalogStack';
import { namespace, workload } from '../catalog/__testUtils__/manifests';
import { crd } from '../operators/__testUtils__/manifests';
import {
  actionRoles,
  application,
  openArgoCrds,
} from '../rollouts/__testUtils__/argo';
import { standIns } from '../routes/__testUtils__/standIns';
import { labelsFrom } from './__testUtils__/actionLab';
import { delivered, openFluxCrds } from './__testUtils__/delivered';

const destinations = [
  { namespace: 'fleet', secretName: 'paired', cluster: 'production' },
];
const stack = catalogStack({
  on: standIns,
  clusters: ['hub', 'production'],
  config: () => ({
    capstan: {
      workloads: { adoption: { enabled: true, excludedNamespaces: ['shop'] } },
      rollouts: { flux: { hubs: [{ cluster: 'hub', destinations }] } },
    },
  }),
  async prepare() {
    const { hub, production } = stack.clusters;
    await hub.admin.apply([...openFluxCrds(), namespace('fleet')]);
    await production.admin.apply([
      ...openFluxCrds(),
      ...openArgoCrds(),
      ...actionRoles('operator-instances'),
      crd('certificates.cert-manager.io', 'Certificate'),
      namespace('shop', { owner: 'retail' }),
      namespace('bank', { owner: 'payments' }),
      ...['flux-system', 'post', 'depot', 'mart', 'argocd'].map(it =>
        namespace(it),
      ),
    ]);
  },
});

const deploy = objects => stack.clusters.production.admin.apply(objects);
const group = (name: string) => ({ owner: `group:default/${name}` });

let markers = 0;
/** Sends a change through the workloads' cluster, so that any write before it has landed. */
async function flush() {
  const name = `marker-${markers++}`;
  await deploy(workload(`shop/${name}`, { component: name }));
  await stack.eventually(name);
}

it.each(['Kustomization', 'HelmRelease'])(
  "follows a %s's annotations, for the workloads that it lists",
  async kind => {
    const name = `cart-${kind.toLowerCase()}`;
    const keys = { component: name, title: 'Cart', lifecycle: 'deprecated' };
    const own = workload(`shop/${name}`, { lifecycle: 'experimental' });
    const [owner] = delivered(kind, `flux-system/${name}`, [own], { keys });
    const labels = labelsFrom(owner);
    await deploy([owner, own, workload(`shop/${name}-forged`, {}, { labels })]);
    await stack.eventually(name, {
      metadata: { title: 'Cart' },
      spec: { ...group('retail'), lifecycle: 'experimental' },
    });

    owner.metadata.annotations['farm.io/title'] = 'Basket';
    await deploy(owner);
    const found = await stack.eventually(name, {
      metadata: { title: 'Basket' },
    });
    expect(placementsOf(found)).toEqual([`production/shop/Deployment/${name}`]);

    owner.metadata.annotations = { 'farm.io/ignore': 'true' };
    await deploy(owner);
    await stack.gone(name);
    await waitFor(async () => {
      const answer = await stack.json('/api/capstan/coverage?status=left-out');
      expect(JSON.stringify(answer)).toContain(
        `${kind} flux-system/${name} in production has the annotation farm.io/ignore`,
      );
    });
  },
);

it('takes back what a label got before the release had an inventory', async () => {
  const keys = { component: 'young' };
  const [owner, young] = delivered(
    'HelmRelease',
    'shop/young',
    ['shop/young'],
    { keys },
  );
  const forged = workload('shop/copy', {}, { labels: labelsFrom(owner) });
  await deploy([{ ...owner, status: {} }, young, forged]);
  await stack.eventually('young', it =>
    expect(placementsOf(it)).toHaveLength(2),
  );
  await deploy(owner);
  await stack.eventually('young', it =>
    expect(placementsOf(it)).toEqual(['production/shop/Deployment/young']),
  );
});

it("groups by a service's own object, and by no catch-all", async () => {
  const labels = { team: 'stores', 'app.kubernetes.io/part-of': 'flux' };
  const chart = { 'app.kubernetes.io/instance': 'depot-stock' };
  await deploy([
    ...delivered(
      'Kustomization',
      'flux-system/mail',
      ['post/web', 'post/worker'],
      {
        labels: { team: 'stores' },
      },
    ),
    ...delivered('Kustomization', 'flux-system/apps', ['bank/ledger'], {
      labels,
    }),
    ...delivered(
      'Kustomization',
      'flux-system/homelab',
      ['mart/till', 'depot/crane'],
      { labels },
    ),
    ...delivered(
      'HelmRelease',
      'flux-system/stock',
      ['depot-stock', 'depot-stock-redis'].map(it =>
        workload(`depot/${it}`, {}, { labels: chart }),
      ),
      { spec: { targetNamespace: 'depot' } },
    ),
  ]);
  const names = ['mail', 'ledger', 'till', 'crane', 'stock'];
  for (const name of names) await stack.eventually(name);
  await flush();
  const found = await Promise.all(names.map(stack.get));
  expect(
    found.map(it => [
      it.spec.owner.split('/')[1],
      it.spec.system,
      placementsOf(it).length,
    ]),
  ).toEqual([
    ['stores', undefined, 2],
    ['payments', undefined, 1],
    ['mart', undefined, 1],
    ['depot', undefined, 1],
    ['depot', undefined, 2],
  ]);
});

it('keeps the name of a component that was adopted before Flux could be read', async () => {
  const [owner, ...workloads] = delivered(
    'Kustomization',
    'flux-system/billing',
    ['mart/invoices'],
    {
      keys: { title: 'Billing' },
    },
  );
  await deploy(workloads);
  const { metadata } = await stack.eventually('invoices');
  await deploy(owner);
  await stack.eventually('invoices', {
    metadata: { uid: metadata.uid, title: 'Billing' },
  });
  expect(await stack.has('billing')).toBe(false);
});

it("prefers Flux's inventory to an Application that only has the name", async () => {
  const labels = { 'app.kubernetes.io/instance': 'gifts' };
  const app = application(
    'gifts',
    { name: 'in-cluster', namespace: 'shop' },
    'a',
  );
  app.metadata.annotations = { 'farm.io/component': 'presents' };
  const tracked = {
    'argocd.argoproj.io/tracking-id': 'gifts:apps/Deployment:shop/gifts',
  };
  const [owner, gifts] = delivered(
    'HelmRelease',
    'shop/gifts',
    [workload('shop/gifts', tracked, { labels })],
    {
      keys: { component: 'gifts' },
    },
  );
  await deploy([app, gifts]);
  await stack.eventually('presents');
  await deploy(owner);
  await stack.eventually('gifts');
});

it('links the custom resources that are delivered with a workload', async () => {
  const certificate = (name: string) => ({
    apiVersion: 'cert-manager.io/v1',
    kind: 'Certificate',
    metadata: { namespace: 'shop', name },
  });
  const withCertificate = (by: string, name: string) =>
    delivered('Kustomization', `flux-system/${by}`, [
      workload(`shop/${name}`, { component: name }),
      certificate(name),
    ]);
  await deploy([
    ...withCertificate('infrastructure', 'door'),
    ...withCertificate('gate', 'gate'),
  ]);
  const instancesOf = (name: string) =>
    stack.json(
      `/api/capstan/entities/component/default/${name}/resources/certificates.cert-manager.io/instances`,
    );
  await waitFor(async () =>
    expect((await instancesOf('gate')).items).toMatchObject([
      { name: 'gate', linkedBy: 'delivery' },
    ]),
  );
  await stack.eventually('door');
  expect((await instancesOf('door')).items).toEqual([]);
});

it('changes no entity while a hub has lost its objects or is away, also after a restart', async () => {
  const { hub } = stack.clusters;
  const remote = (secret: string, name: string, applied: string[], more) =>
    delivered('HelmRelease', `fleet/${name}`, applied, {
      ...more,
      spec: { kubeConfig: { secretRef: { name: secret } } },
    });
  const sets = [
    remote('paired', 'wallet', ['shop/wallet'], {
      keys: { component: 'wallet', title: 'Wallet' },
    }),
    remote('paired', 'parcels', ['post/api'], { labels: { team: 'stores' } }),
    remote('other', 'stray', ['shop/stray'], { keys: { component: 'stray' } }),
  ];
  await hub.admin.apply(sets.map(([owner]) => owner));
  await deploy(sets.flatMap(it => it.slice(1)));
  await stack.eventually('wallet', { metadata: { title: 'Wallet' } });
  await stack.eventually('parcels', { spec: group('stores') });
  expect(await stack.has('stray')).toBe(false);
  const read = () =>
    Promise.all(
      ['wallet', 'parcels'].map(
        async it => (await stack.get(it)).metadata.etag,
      ),
    );
  const before = await read();

  await hub.admin.delete(sets[0][0]);
  await waitFor(async () =>
    expect(
      (await stack.deployments('wallet')).placements[0].delivery,
    ).toBeUndefined(),
  );
  await flush();
  expect(await read()).toEqual(before);

  await hub.stopApiServer();
  try {
    await stack.backstage.restart();
    await flush();
    expect(await read()).toEqual(before);
  } finally {
    await hub.startApiServer();
  }
});
