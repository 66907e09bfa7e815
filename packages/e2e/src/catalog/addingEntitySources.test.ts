import { createBackendModule } from '@backstage/backend-plugin-api';
import { capstanEntitySourcesExtensionPoint } from '@capstan-gitops/backstage-plugin-capstan-node';
import { repoPath, waitFor } from '@capstan-gitops/devcluster';
import { readFileSync } from 'node:fs';
import { freshStandIns } from '../routes/__testUtils__/standIns';
import { inMemorySqlite } from '../routes/__testUtils__/testBackend';
import { catalogStack } from './__testUtils__/catalogStack';
import { namespace, workload } from './__testUtils__/manifests';
import queueModule from './__testUtils__/queueModule';

const ORDERS = 'resource:default/orders';
const CART = 'component:default/cart';
const BUDGET = 'resource:default/budget';

const QUEUES = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'queues.queues.example.com' },
  spec: {
    group: 'queues.example.com',
    scope: 'Namespaced',
    names: { kind: 'Queue', plural: 'queues' },
    versions: [{ name: 'v1', served: true, storage: true }],
  },
};

const queue = (space: string, name: string, description = 'first') => ({
  apiVersion: 'queues.example.com/v1',
  kind: 'Queue',
  metadata: { namespace: space, name },
  spec: { description },
});

const cart = (description: string) =>
  workload('shop/cart', { component: 'cart', description });

/** What the costs source says, and the step at which it throws. */
let costs: { amount: string; failsAt?: string; requestPlan?(): void };
let database;

function failAt(step: string) {
  if (costs.failsAt === step) throw new Error(`no costs at ${step}`);
}

/** Provides one entity of its own, and a fact about another source's. */
const costModule = createBackendModule({
  pluginId: 'catalog',
  moduleId: 'costs',
  register: env =>
    env.registerInit({
      deps: { sources: capstanEntitySourcesExtensionPoint },
      async init({ sources }) {
        sources.addEntitySource<string>({
          id: 'costs',
          factKinds: ['component'],
          applyFacts(entity, cost) {
            failAt('applyFacts');
            const metadata = { ...entity.metadata, cost };
            return { entity: cost ? { ...entity, metadata } : entity };
          },
          async start(context) {
            failAt('start');
            costs.requestPlan = context.requestPlan;
            return {
              async plan(touch) {
                failAt('plan');
                [CART, BUDGET].forEach(touch);
              },
              get(ref) {
                failAt('get');
                if (ref === CART) return { facts: costs.amount };
                if (ref !== BUDGET) return undefined;
                const entity = {
                  apiVersion: 'backstage.io/v1alpha1',
                  kind: 'Resource',
                  metadata: { name: 'budget', description: costs.amount },
                  spec: { type: 'budget', owner: 'retail' },
                };
                return { entity };
              },
            };
          },
        });
      },
    }),
});

const stack = catalogStack({
  clusters: ['staging'],
  on: {
    ...freshStandIns,
    startBackend: options =>
      freshStandIns.startBackend({
        ...options,
        features: [queueModule, costModule],
        databases: { catalog: database },
      }),
  },
  async prepare() {
    costs = { amount: '10' };
    database = inMemorySqlite();
    const { admin, adminToken } = stack.clusters.staging;
    stack.locators.staging.serviceAccountToken = adminToken;
    await admin.apply([
      QUEUES,
      namespace('shop', { owner: 'retail' }),
      namespace('bank', { owner: 'payments' }),
      queue('shop', 'orders'),
      cart('first'),
    ]);
  },
});

const apply = (...objects) => stack.clusters.staging.admin.apply(objects);
const ownedBy = (team: string) => ({
  spec: { owner: `group:default/${team}` },
});
const logged = (text: string) =>
  waitFor(() => expect(stack.backstage.logs()).toContain(text));

it("follows an object with the manual's module, as far as its removal", async () => {
  const source = readFileSync(`${__dirname}/__testUtils__/queueModule.ts`);
  expect(
    readFileSync(repoPath('docs/extend/entity-sources.md'), 'utf8'),
  ).toContain(source.toString());

  await stack.eventually(ORDERS, ownedBy('retail'));
  await apply(queue('shop', 'orders', 'second'));
  await stack.eventually(ORDERS, { metadata: { description: 'second' } });
  await stack.clusters.staging.admin.delete(queue('shop', 'orders'));
  await stack.gone(ORDERS);
});

it('keeps an entity and its name through a restart during an outage', async () => {
  const { metadata } = await stack.eventually(ORDERS);
  await stack.clusters.staging.stopApiServer();
  costs.amount = '20';
  await stack.backstage.restart();
  // The pass that writes this has also looked at every entity of the last leader.
  await stack.eventually(BUDGET, { metadata: { description: '20' } });
  expect((await stack.get(ORDERS)).metadata).toEqual(metadata);

  await stack.clusters.staging.startApiServer();
  await apply(queue('bank', 'orders'));
  await stack.eventually(`${ORDERS}-payments`, ownedBy('payments'));
  expect((await stack.get(ORDERS)).metadata).toEqual(metadata);
});

it('removes all that a source had when its module is removed', async () => {
  await stack.eventually(ORDERS);
  await stack.eventually(CART, { metadata: { cost: '10' } });
  const rows = async () => [
    ...(await database('capstan_source_data')),
    ...(await database('capstan_occupancies')),
  ];
  expect(await rows()).toHaveLength(2);

  await stack.backstage.restart({ features: [] });
  await Promise.all([stack.gone(ORDERS), stack.gone(BUDGET)]);
  await stack.eventually(CART, it => expect(it.metadata.cost).toBeUndefined());
  expect(await rows()).toEqual([]);
});

it.each(['start', 'plan', 'get'])(
  "keeps the entities and facts of a source that throws at %s, and writes the others'",
  async step => {
    const { metadata } = await stack.eventually(BUDGET);
    await stack.eventually(CART, { metadata: { cost: '10' } });
    await stack.eventually(ORDERS);

    Object.assign(costs, { amount: '20', failsAt: step });
    await stack.backstage.restart();
    await logged(`no costs at ${step}`);
    await apply(cart('second'));
    await stack.clusters.staging.admin.delete(queue('shop', 'orders'));
    await stack.gone(ORDERS);
    await stack.eventually(CART, {
      metadata: { description: 'second', cost: '10' },
    });
    expect((await stack.get(BUDGET)).metadata).toEqual(metadata);

    costs.failsAt = undefined;
    if (step === 'get') costs.requestPlan();
    await stack.eventually(BUDGET, { metadata: { description: '20' } });
    await stack.eventually(CART, { metadata: { cost: '20' } });
  },
);

it('processes an entity without the facts that a source fails to apply', async () => {
  await stack.eventually(CART, { metadata: { cost: '10' } });
  costs.failsAt = 'applyFacts';
  await apply(cart('second'));
  const { metadata } = await stack.eventually(CART, {
    metadata: { description: 'second' },
  });
  expect(metadata.cost).toBeUndefined();
  expect(metadata.annotations['capstan/clusters']).toBe('staging');
  await logged('no costs at applyFacts');
});
