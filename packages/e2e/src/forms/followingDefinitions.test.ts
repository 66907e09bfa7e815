import { crdsOfXrd, waitFor } from '@capstan-gitops/devcluster';
import { catalogStack } from '../catalog/__testUtils__/catalogStack';
import { namespace } from '../catalog/__testUtils__/manifests';
import { standIns } from '../routes/__testUtils__/standIns';
import {
  composition,
  define,
  formRoutes,
  GROUP,
  installTools,
  object,
  plainCrd,
  TEMPLATE_MODEL,
  text,
  xrd,
} from './__testUtils__/definedKinds';

const SIZED = object({ size: text });
const site = {
  apiVersion: 'kro.run/v1alpha1',
  kind: 'ResourceGraphDefinition',
  metadata: { name: 'site' },
  spec: {
    schema: {
      group: GROUP,
      apiVersion: 'v1',
      kind: 'Site',
      spec: { name: 'string' },
    },
    resources: [],
  },
};
const enforced = xrd('Vault', SIZED, {
  scope: 'Cluster',
  enforcedCompositionRef: { name: 'safe' },
});
const errorWith = (words: string) => [
  { message: expect.stringContaining(words) },
];

function stackWith(definitions: object[], objects: object[]) {
  const stack = catalogStack({
    on: standIns,
    clusters: ['staging'],
    async prepare() {
      const cluster = stack.clusters.staging;
      await installTools(cluster);
      for (const it of objects as any[])
        await (/^(CompositeResource|ResourceGraph)Definition$/.test(it.kind)
          ? define(cluster, it)
          : cluster.admin.apply(it));
    },
    config: () => ({
      host: { modules: [TEMPLATE_MODEL] },
      capstan: { forms: { definitions } },
    }),
  });
  return { stack, ...formRoutes(stack) };
}

describe('listed definitions', () => {
  const { stack, schemaOf, listed } = stackWith(
    [
      { xrd: `stores.${GROUP}`, title: 'A store' },
      { crd: 'stores.other.io' },
      { xrd: `vaults.${GROUP}` },
      { xrd: `laters.${GROUP}` },
      { crd: `queues.${GROUP}` },
      { crd: `olds.${GROUP}`, version: 'v0' },
      { resourceGraphDefinition: 'site' },
    ],
    [
      xrd('Store', SIZED),
      plainCrd('Store', {}, 'other.io'),
      enforced,
      composition('safe', 'Vault'),
      xrd('Queue', SIZED),
      xrd('Unlisted', SIZED),
      plainCrd('Old', {}),
      site,
    ],
  );

  it('alone give forms, of which a second of one name is an error', async () => {
    await stack.eventually('template:default/capstan-store', {
      metadata: { title: 'A store' },
    });
    await listed('stores.other.io', {
      targets: [],
      errors: errorWith('Give this one another target'),
    });
    await listed('olds', {
      state: 'failed',
      errors: errorWith('serves v1, not v0'),
    });
    await expect(schemaOf('unlisted')).rejects.toThrow('Unknown target');
  });

  it('offer no choice if a composition is enforced, and no namespace if there is none', async () => {
    await listed('vaults', { state: 'live' });
    const { order, asksForNamespace } = await schemaOf('vault');
    expect([order, asksForNamespace]).toEqual([
      ['owner', 'component', 'spec'],
      undefined,
    ]);
  });

  it("hide Crossplane's fields in a generated CRD that is listed as a plain one", async () => {
    await listed('queues', { state: 'live' });
    expect((await schemaOf('queue')).fields.spec.schema).toMatchObject({
      properties: [{ key: 'size' }],
      hidden: ['crossplane'],
    });
  });

  it('give a form that comes, changes and goes with them', async () => {
    const { staging } = stack.clusters;
    const template = 'template:default/capstan-later';
    await listed('laters', {
      state: 'failed',
      errors: errorWith('staging has no'),
    });
    await define(staging, xrd('Later', SIZED));
    await stack.eventually(template);

    const changed = xrd(
      'Later',
      object({ size: text, zone: { ...text, 'x-ui-order': 1 } }),
    );
    await define(staging, changed);
    await staging.admin.apply(composition('soon', 'Later'));
    await waitFor(async () =>
      expect((await schemaOf('later')).fields).toMatchObject({
        composition: { enum: ['soon'] },
        spec: { schema: { properties: [{ key: 'zone' }, { key: 'size' }] } },
      }),
    );

    for (const it of [changed, ...crdsOfXrd(changed)])
      await staging.admin.delete(it);
    await stack.gone(template);
  });

  it('say why they are not ready', async () => {
    await listed('site', { state: 'live', targets: ['site'] });
    await stack.clusters.staging.admin.patchStatus(site, {
      state: 'Inactive',
      conditions: [{ type: 'Ready', status: 'False', message: 'a cycle' }],
    });
    await listed('site', {
      state: 'stale',
      targets: ['site'],
      errors: errorWith('a cycle'),
    });
    expect((await schemaOf('site')).katalog.errors).toMatchObject(
      errorWith('a cycle'),
    );
  });
});

describe('a form whose definition cannot be read', () => {
  const { stack, send, listed } = stackWith(
    [{ xrd: `stores.${GROUP}` }],
    [xrd('Store', object({ size: { type: 'integer' } }))],
  );

  it('stays, with its Template, through a refusal and an outage with restarts', async () => {
    const { staging } = stack.clusters;
    const template = 'template:default/capstan-store';
    await stack.eventually(template);
    await listed('stores', { state: 'live' });
    await staging.admin.delete({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRoleBinding',
      metadata: { name: 'capstan-infrastructure' },
    });
    await stack.backstage.restart();
    await listed('stores', {
      state: 'stale',
      targets: ['store'],
      errors: errorWith('cannot be read'),
    });

    await staging.stopApiServer();
    const definitions = [{ xrd: `stores.${GROUP}`, title: 'Stored' }];
    await stack.backstage.restart({
      config: stack.config({ capstan: { forms: { definitions } } }),
    });
    await listed('stores', { state: 'stale', targets: ['store'] });
    await stack.eventually(template, { metadata: { title: 'Stored' } });
    const { resource } = await send('preview', {
      target: 'store',
      spec: { size: '3' },
    });
    expect(resource.object.spec).toEqual({ size: 3 });
  });
});

describe('a form that names no cluster', () => {
  const definition = xrd('Store', SIZED);
  const stack = catalogStack({
    on: standIns,
    clusters: ['staging', 'production'],
    async prepare() {
      for (const cluster of Object.values(stack.clusters)) {
        await installTools(cluster);
        await define(cluster, definition);
        await cluster.admin.apply(['shop', 'adopted'].map(it => namespace(it)));
      }
    },
    config: () => ({
      capstan: {
        workloads: {
          adoption: { enabled: true, includedNamespaces: ['adopted'] },
        },
        forms: {
          definitions: [{ xrd: `stores.${GROUP}` }],
          git: { url: stack.git.cloneUrl },
        },
      },
    }),
  });
  const { call, send, listed } = formRoutes(stack);
  const live = (name: string, owner: string) => ({
    apiVersion: `${GROUP}/v1`,
    kind: 'Store',
    metadata: {
      name,
      namespace: 'shop',
      annotations: { 'farm.io/owner': owner },
    },
  });
  beforeAll(() => listed('stores', { state: 'live' }));

  it('takes over an instance in none of them', async () => {
    await stack.clusters.production.admin.apply(live('books', 'payments'));
    await stack.eventually('resource:default/books');
    // With a component, the name of the other team's Resource is not in the way.
    expect(
      await send('apply', {
        target: 'store',
        name: 'books',
        component: 'mine',
      }),
    ).toMatchObject({
      status: 409,
      message: expect.stringContaining('exists already in production'),
    });
  });

  it('says in which it does not know what would go', async () => {
    const { entityRef } = await send('apply', { target: 'store' });
    await stack.clusters.staging.admin.apply(live('orders', 'retail'));
    await stack.eventually(entityRef);
    expect(
      await call('v1/retirements/store/orders?namespace=shop'),
    ).toMatchObject({
      unknowns: [expect.stringContaining('made in production is not known')],
    });
  });

  it('names the owner where adoption will choose the entity', async () => {
    const made = await send('apply', {
      target: 'store',
      name: 'site',
      namespace: 'adopted',
    });
    expect([made.entityRef, made.ownerRef]).toEqual([
      undefined,
      'group:default/retail',
    ]);
  });
});
