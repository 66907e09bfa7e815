import {
  describeWithFixtures,
  fixturesPath,
  parseManifests,
  startControlPlane,
  waitFor,
} from '@capstan-gitops/devcluster';
import { globSync, readFileSync } from 'node:fs';
import { catalogStack } from '../catalog/__testUtils__/catalogStack';
import { namespace, workload } from '../catalog/__testUtils__/manifests';
import { standIns } from '../routes/__testUtils__/standIns';
import {
  composition,
  define,
  formRoutes,
  GROUP,
  installTools,
  namesOf,
  object,
  plainCrd,
  smallestAnswer,
  text,
  xrd,
} from './__testUtils__/definedKinds';

const rule = (it: string, message: string) => ({
  'x-kubernetes-validations': [{ rule: it, message }],
});
const range = object(
  {
    low: { type: 'integer' },
    high: { type: 'integer', default: 9 },
    id: { ...text, 'x-ui-hidden': true },
  },
  { required: ['low'], ...rule('self.low <= self.high', 'low is above high') },
);
const STORE = object({
  size: { ...text, default: 'small' },
  ranges: { type: 'array', items: range },
  pools: { type: 'object', additionalProperties: range },
});

/** The fixtures share names and kinds, so each gets a group of its own. */
function fixtures() {
  if (!process.env.CAPSTAN_FIXTURES) return [];
  return globSync(`${fixturesPath('compositions')}/{crossplane,kro}/**/*.yaml`)
    .filter(file => !file.includes('assert'))
    .sort()
    .map(file => readFileSync(file, 'utf8'))
    .filter(content => /^kind: \w+Definition$/m.test(content))
    .flatMap(content => parseManifests(content))
    .filter(it => it.kind.endsWith('Definition'))
    .map((it: any, index) => {
      const target = `fixture-${index}`;
      const group = `${target}.example.com`;
      const isXrd = it.kind === 'CompositeResourceDefinition';
      const name = isXrd ? `${it.spec.names.plural}.${group}` : target;
      // Crossplane 2 serves an XRD of v1 as v2 too, with the default scope of each.
      const scope = it.apiVersion.endsWith('/v1')
        ? 'LegacyCluster'
        : 'Namespaced';
      const definition = isXrd
        ? {
            ...xrd('X', {}),
            metadata: { name },
            spec: { scope, ...it.spec, group },
          }
        : {
            ...it,
            metadata: { name },
            spec: { ...it.spec, schema: { ...it.spec.schema, group } },
          };
      const listed = {
        target,
        [isXrd ? 'xrd' : 'resourceGraphDefinition']: name,
      };
      return { group, definition, listed };
    });
}

const FIXTURES = fixtures();
const stack = catalogStack({
  on: { ...standIns, startCluster: startControlPlane },
  clusters: ['staging'],
  async prepare() {
    const cluster = stack.clusters.staging;
    await installTools(cluster, [GROUP, ...FIXTURES.map(it => it.group)]);
    await cluster.admin.apply([
      namespace('shop', { owner: 'retail' }),
      namespace('till', { owner: 'payments' }),
      workload('shop/cart', { component: 'cart' }),
      workload('till/till', { component: 'till' }),
      plainCrd('Marker', {}),
      composition('aws', 'Store'),
      composition('old', 'Store', 'v0'),
      composition('gcp', 'XQueue'),
    ]);
    await Promise.all(
      [
        xrd('Store', STORE),
        xrd('XQueue', object({ size: text }), {
          scope: 'LegacyCluster',
          claimNames: namesOf('Queue'),
        }),
        ...FIXTURES.map(it => it.definition),
      ].map(it => define(cluster, it)),
    );
  },
  config: () => ({
    capstan: {
      forms: {
        cluster: 'staging',
        git: { url: stack.git.cloneUrl },
        definitions: [
          { xrd: `stores.${GROUP}` },
          { xrd: `xqueues.${GROUP}`, show: ['writeConnectionSecretToRef'] },
          { crd: `markers.${GROUP}` },
          ...FIXTURES.map(it => it.listed),
        ],
        targets: ['queue', 'marker'].map(target => ({
          target,
          directApply: true,
        })),
      },
    },
  }),
});
const { call, send, schemaOf, listed } = formRoutes(stack);
const fileAt = async (path: string) =>
  (await fetch(stack.git.fileUrl(path))).text();
const phaseOf = ({ pollUrl }) => call(pollUrl.split('/api/capstan/')[1]);

beforeAll(async () => {
  for (const name of ['stores', 'xqueues', 'markers'])
    await listed(name, { state: 'live' });
  await Promise.all(['cart', 'till'].map(it => stack.eventually(it)));
});

describeWithFixtures(
  'the XRDs and ResourceGraphDefinitions of the fixtures',
  () => {
    it('each give a form whose smallest answer the API server accepts', async () => {
      expect(FIXTURES).toHaveLength(11);
      for (const {
        listed: { target },
        definition,
      } of FIXTURES) {
        await listed(definition.metadata.name, { state: 'live', warnings: [] });
        const { fields } = await schemaOf(target);
        const spec = smallestAnswer(fields.spec.schema);
        const { violations, resource } = await send('preview?dryRun=true', {
          target,
          spec,
        });
        expect([target, violations, resource.dryRun]).toEqual([
          target,
          [],
          { state: 'passed' },
        ]);
      }
    });
  },
);

it("puts a CEL rule's message on the item or entry that breaks it", async () => {
  const spec = {
    ranges: [{ low: 1 }, { low: 10 }],
    pools: { 'eu.west': { low: 11 } },
  };
  const { status, violations } = await send('apply', { target: 'store', spec });
  expect(status).toBe(422);
  expect(violations.map(it => [it.key, it.path, it.message]).sort()).toEqual([
    ['spec', ['pools', 'eu.west'], 'eu.west: low is above high'],
    ['spec', ['ranges', 1], 'Ranges 2: low is above high'],
  ]);
});

it('commits a composite, lists it on its own Resource, and edits one value of it', async () => {
  const entry = {
    target: 'store',
    name: 'stock',
    composition: 'aws',
    spec: { ranges: [{ low: '1' }] },
  };
  expect((await schemaOf('store')).fields.composition.enum).toEqual(['aws']);
  const made = await send('apply', entry);
  expect(made).toMatchObject({
    status: 200,
    entityRef: 'resource:default/stock',
  });
  const written = await fileAt(made.path);
  const [resource] = parseManifests(written);
  expect(resource).toEqual({
    apiVersion: `${GROUP}/v1`,
    kind: 'Store',
    metadata: {
      name: 'stock',
      namespace: 'shop',
      annotations: { 'farm.io/owner': 'retail' },
    },
    spec: {
      ranges: [{ low: 1 }],
      crossplane: { compositionRef: { name: 'aws' } },
    },
  });
  expect(await phaseOf(made)).toMatchObject({ phase: 'written' });

  await stack.clusters.staging.admin.apply(resource);
  await stack.eventually(made.entityRef);
  expect(await phaseOf(made)).toMatchObject({
    phase: 'deployed',
    entityRef: made.entityRef,
  });
  const byHand = written.replace(
    '- low: 1\n',
    "- low:   1 # agreed\n      id: 'a'\n",
  );
  await stack.git.commit({ [made.path]: byHand });
  const card = 'entities/resource/default/stock/forms';
  const [opened] = (await call(card)).resources;
  expect((await call(card, 'payments')).resources).toEqual([
    expect.objectContaining({ canEdit: false, values: {} }),
  ]);

  const edit = {
    target: 'store',
    spec: { ranges: [{ ...opened.values.spec.ranges[0], low: 2 }] },
  };
  const route = `v1/apply?version=${opened.version}`;
  expect(await call(route, 'payments', edit)).toMatchObject({ status: 403 });
  expect(await call(route, 'retail', edit)).toMatchObject({ status: 200 });
  expect(await fileAt(made.path)).toBe(
    byHand.replace('1 # agreed', '2 # agreed'),
  );
  expect((await schemaOf('store')).katalog.stoppages).toEqual([]);
});

it("applies a claim for the team's own component, with only the Crossplane fields that are offered", async () => {
  const spec = { writeConnectionSecretToRef: { name: 'jobs' } };
  const entry = {
    target: 'queue',
    name: 'jobs',
    component: 'cart',
    composition: 'gcp',
    spec,
  };
  const forged = {
    resourceRef: { apiVersion: `${GROUP}/v1`, kind: 'XQueue', name: 'theirs' },
  };
  expect(await send('apply', { ...entry, spec: forged })).toMatchObject({
    status: 422,
    violations: [{ field: 'spec.resourceRef' }],
  });
  expect(await send('apply', { ...entry, component: 'till' })).toMatchObject({
    status: 409,
  });
  for (const [key, value] of [
    ['component', 'till'],
    ['namespace', 'till'],
    ['component', 'api:default/cart'],
  ])
    expect(
      (await send('preview', { ...entry, [key]: value })).violations,
    ).toMatchObject([{ key, severity: 'error' }]);

  expect(await send('apply', entry)).toMatchObject({
    status: 200,
    entityRef: 'component:default/cart',
  });
  await waitFor(async () =>
    expect(
      (await call('entities/component/default/cart/forms')).resources.filter(
        it => it.kind === 'Queue',
      ),
    ).toMatchObject([
      {
        kind: 'Queue',
        values: {
          component: 'cart',
          spec: { ...spec, compositionRef: { name: 'gcp' } },
        },
      },
    ]),
  );
});

it('applies a kind that has no spec', async () => {
  const made = await send('apply', { target: 'marker', component: 'cart' });
  expect(made).toMatchObject({ status: 200, changed: true });
  expect(made.entityRef).toBe('component:default/cart');
  expect(await phaseOf(made)).toMatchObject({ phase: 'deployed' });
});

it.each([
  ['by-hand', {}, 'No form has written'],
  ['by-flux', { 'kustomize.toolkit.fluxcd.io/name': 'apps' }, 'Flux delivers'],
  ['by-chart', { 'helm.toolkit.fluxcd.io/name': 'apps' }, 'Flux delivers'],
])(
  'neither edits nor retires a resource made %s',
  async (name, labels, why) => {
    const entry = { target: 'marker', name, component: 'cart' };
    if (name !== 'by-hand') await send('apply', entry);
    await stack.clusters.staging.admin.apply({
      apiVersion: `${GROUP}/v1`,
      kind: 'Marker',
      metadata: { name, namespace: 'shop', labels },
    });
    const refused = { status: 409, message: expect.stringContaining(why) };
    expect(await send('apply?update=true', entry)).toMatchObject(refused);
    const { version, refusal } = await call(
      `v1/retirements/marker/${name}?namespace=shop`,
    );
    expect(refusal).toContain(why);
    expect(
      await call('v1/retirements', 'retail', { target: 'marker', version }),
    ).toMatchObject(refused);
  },
);
