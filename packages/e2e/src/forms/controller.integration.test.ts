import {
  startBackstage,
  startControlPlane,
  waitFor,
  type Backstage,
  type ControlPlane,
} from '@capstan-gitops/devcluster';
import { mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const katalog = (greeting: string) => `
apiVersion: orkestra.orkspace.io/v1
kind: Katalog
spec:
  crds:
    shop:
      apiTypes: {group: platform.myorg.io, version: v1, kind: Shop, plural: shops}
      validation:
        rules:
          - {field: spec.image, notSuffix: ':latest', message: Pin the image}
      operatorBox:
        onReconcile:
          deployments:
            - image: '{{ .spec.image }}'
              replicas: 3
              port: 8080
              env: [{name: EMPTY, value: ''}]
              resources: {requests: {cpu: 0.5, memory: 1024Mi}}
              annotations: {farm.io/owner: '{{ getLabel . "team" }}'}
          services:
            - {port: 80, when: [{field: spec.exposed, equals: true}]}
          configMaps:
            - {namespace: '{{ .spec.home }}', data: {${greeting}: there}}
`;

const CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'shops.platform.myorg.io' },
  spec: {
    group: 'platform.myorg.io',
    scope: 'Namespaced',
    names: { kind: 'Shop', plural: 'shops' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: {
          openAPIV3Schema: {
            type: 'object',
            'x-kubernetes-preserve-unknown-fields': true,
          },
        },
      },
    ],
  },
};

const namespace = 'default';
const ref =
  (apiVersion: string, kind: string, suffix: string) => (name: string) => ({
    apiVersion,
    kind,
    metadata: { namespace, name: `${name}${suffix}` },
  });
const shop = ref('platform.myorg.io/v1', 'Shop', '');
const deployment = ref('apps/v1', 'Deployment', '-deployment');
const service = ref('v1', 'Service', '-svc');
const configMap = ref('v1', 'ConfigMap', '-config');
type Ref = ReturnType<typeof shop>;

let cluster: ControlPlane;
let backstage: Backstage;
let folder: string;
let user: string;

function writeKatalog(greeting: string) {
  writeFileSync(join(folder, 'next'), katalog(greeting));
  renameSync(join(folder, 'next'), join(folder, 'katalog.yaml'));
}

function applyShop(name: string, spec: object = {}, metadata: object = {}) {
  return cluster.admin.apply({
    ...shop(name),
    metadata: { namespace, name, labels: { team: 'checkout' }, ...metadata },
    spec: { image: 'nginx:1', exposed: true, ...spec },
  });
}

const becomes = (object: Ref, expected: object) =>
  waitFor(async () =>
    expect(await cluster.admin.get(object)).toMatchObject(expected),
  );
const isAbsent = (object: Ref) =>
  expect(cluster.admin.get(object)).rejects.toThrow(/not found/);
const isTold = (name: string, reason: string, message: string) =>
  waitFor(async () => {
    const path = `/api/v1/namespaces/${namespace}/events?fieldSelector=involvedObject.name=${name}`;
    const { items } = await cluster.admin.request<{ items: unknown[] }>(
      'GET',
      path,
    );
    expect(items).toContainEqual(
      expect.objectContaining({
        reason,
        message: expect.stringContaining(message),
      }),
    );
  });
const writesTo = (name: string) =>
  cluster
    .requests(user)
    .filter(({ verb, uri }) => verb !== 'get' && uri.includes(`/${name}-`));

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'capstan-katalog-'));
  writeKatalog('hello');
  cluster = await startControlPlane({ name: 'lab' });
  await cluster.admin.apply(CRD);
  await waitFor(() => applyShop('cart'));
  const access = await cluster.capstanToken({ optIn: ['forms-controller'] });
  user = access.user;
  backstage = await startBackstage({
    config: {
      kubernetes: {
        clusterLocatorMethods: [
          { type: 'config', clusters: [cluster.locatorEntry(access.token)] },
        ],
      },
      capstan: {
        forms: {
          katalogs: [{ path: join(folder, 'katalog.yaml') }],
          targets: [{ target: 'shop', cluster: 'lab', controller: true }],
        },
      },
    },
  });
});

afterAll(async () => {
  await backstage?.stop();
  await cluster?.stop();
  rmSync(folder, { recursive: true, force: true });
});

it('makes owned, audited children, and the component follows', async () => {
  const { uid } = (await cluster.admin.get(shop('cart'))).metadata;
  const ownerReferences = [
    { kind: 'Shop', name: 'cart', uid, controller: true },
  ];
  for (const child of [deployment, service, configMap])
    await becomes(child('cart'), { metadata: { ownerReferences } });
  await waitFor(async () => {
    const response = await backstage.fetch(
      '/api/catalog/entities/by-name/component/default/cart',
    );
    expect(await response.json()).toMatchObject({
      spec: { owner: 'group:default/checkout' },
    });
  });
  await waitFor(() => expect(backstage.logs()).toContain('capstan.form-child'));
});

it('lists a kind once among the sources, however many features watch it', async () => {
  const { clusters } = await (
    await backstage.fetch('/api/capstan/clusters')
  ).json();
  const kinds: string[] = clusters[0].sources.map(
    ({ kind }: { kind: string }) => kind,
  );
  expect(kinds.filter(kind => ['Deployment', 'Shop'].includes(kind))).toEqual([
    'Deployment',
    'Shop',
  ]);
});

it('repairs what is changed or deleted', async () => {
  await cluster.admin.patch(deployment('cart'), { spec: { replicas: 9 } });
  await cluster.admin.patch(service('cart'), {
    spec: { ports: [{ port: 81 }], selector: { extra: 'x' } },
  });
  await cluster.admin.delete(configMap('cart'));
  await becomes(deployment('cart'), { spec: { replicas: 3 } });
  await becomes(service('cart'), {
    spec: {
      ports: [{ port: 80, targetPort: 8080 }],
      selector: expect.not.objectContaining({ extra: 'x' }),
    },
  });
  await becomes(configMap('cart'), { data: { hello: 'there' } });
});

it('follows the Katalog, and drops what it no longer says', async () => {
  writeKatalog('welcome');
  await waitFor(async () =>
    expect((await cluster.admin.get(configMap('cart'))).data).toEqual({
      welcome: 'there',
    }),
  );
});

it('leaves the children of an invalid resource alone, and says why', async () => {
  await applyShop('cart', { image: 'nginx:latest', exposed: false });
  await isTold('cart', 'Invalid', 'Pin the image');
  await applyShop('cart', { home: 'kube-system', exposed: false });
  await isTold('cart', 'Invalid', 'would be in the namespace kube-system');
  await becomes(service('cart'), {});

  await applyShop('cart', { exposed: false });
  await isTold('cart', 'Reconciled', '');
  await waitFor(() => isAbsent(service('cart')));
  expect(
    cluster
      .requests(user)
      .filter(
        it => it.resource === 'configmaps' && it.namespace === 'kube-system',
      ),
  ).toEqual([]);
});

it("touches neither Argo CD's resources nor objects of others", async () => {
  const id = 'app:platform.myorg.io/Shop:default/synced';
  await applyShop(
    'synced',
    {},
    { annotations: { 'argocd.argoproj.io/tracking-id': id } },
  );
  const labelled = (object: Ref) => ({
    ...object,
    metadata: { ...object.metadata, labels: { 'orkestra-owner': 'taken' } },
  });
  await cluster.admin.apply([
    { ...labelled(configMap('taken')), data: { mine: 'yes' } },
    { ...labelled(service('taken')), spec: { ports: [{ port: 1 }] } },
  ]);
  await applyShop('taken', { exposed: false });
  await isTold('taken', 'NotOwned', 'ConfigMap default/taken-config exists');
  expect(writesTo('taken').filter(it => it.resource !== 'deployments')).toEqual(
    [],
  );
  expect(writesTo('synced')).toEqual([]);

  await cluster.admin.delete(configMap('taken'));
  await becomes(configMap('taken'), { data: { welcome: 'there' } });
});

it('after a restart, removes what turned false and writes nothing else', async () => {
  await applyShop('zoo');
  await waitFor(() =>
    expect(writesTo('zoo').at(-1)?.resource).toBe('deployments'),
  );
  await becomes(service('zoo'), {});
  await backstage.kill('SIGTERM');
  const before = ['cart', 'taken', 'zoo'].map(name => writesTo(name).length);
  await applyShop('zoo', { exposed: false });
  await backstage.restart();
  await waitFor(() => isAbsent(service('zoo')));
  // A new resource's turn comes after the whole first pass.
  await applyShop('last');
  await becomes(deployment('last'), {});
  await waitFor(() =>
    expect(
      ['cart', 'taken', 'zoo'].flatMap((name, index) =>
        writesTo(name).slice(before[index]),
      ),
    ).toMatchObject([{ verb: 'delete', resource: 'services' }]),
  );
});
