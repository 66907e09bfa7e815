import {
  STAND_IN_OPERATOR_GROUPS,
  startOperatorStandIns,
  startPodStandIn,
  waitFor,
} from '@capstan-gitops/devcluster';
import { browserStack, expectText } from './__testUtils__/browserStack';
import { expectReadable } from './__testUtils__/contrast';
import { deployment } from './__testUtils__/manifests';

const standIns = [];
afterAll(() => Promise.all(standIns.map(it => it.stop())));

const stack = browserStack({
  controllerManager: true,
  optIn: ['operator-evidence'],
  async prepare(cluster) {
    standIns.push(await startPodStandIn(cluster));
    standIns.push(await startOperatorStandIns(cluster));
    await cluster.admin.apply(deployment('checkout'));
  },
  config: {
    capstan: { operators: { instances: { groups: STAND_IN_OPERATOR_GROUPS } } },
  },
});

const byRole = (role, name) =>
  stack.page.getByRole(role, { name, exact: true });
const expectKinds = kinds =>
  waitFor(async () => {
    const buttons = byRole('table', 'CRDs').locator('th button');
    expect(await buttons.allInnerTexts()).toEqual(kinds);
  });

it('filters the CRDs, and opens a schema that works by keyboard', async () => {
  const { page } = stack;
  await stack.openComponent('checkout', 'crds');
  await expectKinds([
    'Certificate',
    'Topic',
    'Issuer',
    'ClusterServiceVersion',
    'Subscription',
    'ConsumerGroup',
  ]);
  await page
    .getByRole('searchbox', { name: /^Search by kind/ })
    .fill(' STREAM ');
  await expectKinds(['Topic', 'ConsumerGroup']);

  await byRole('button', 'Topic').press('Enter');
  await expectText(
    byRole('region', 'Instances of Topic'),
    /checkout\/orders[^]*Ready: True/,
  );
  const fields = byRole('tree', 'Fields').locator('code');
  await page.getByRole('treeitem', { name: /^retention/ }).press('ArrowRight');
  await page.keyboard.press('ArrowDown');
  await expectText(page.locator(':focus'), /^hours[^]*Default: 168/);

  await byRole('searchbox', 'Search the schema').fill('oldest message');
  await waitFor(async () => {
    expect(await fields.allInnerTexts()).toEqual([
      'spec',
      'retention',
      'hours',
    ]);
  });
});

it('leads from a component to an API, and on to its operator', async () => {
  const { page } = stack;
  await stack.waitForComponent('stream-operator');
  await waitFor(async () => {
    const response = await stack.backstage.fetch(
      '/api/catalog/entities/by-name/api/default/topics.streams.example.com',
    );
    const { relations } = await response.json();
    expect(relations).toContainEqual(
      expect.objectContaining({ type: 'apiProvidedBy' }),
    );
  });
  await stack.openComponent('checkout', 'crds');
  await byRole('button', 'Topic').click();
  await byRole('link', 'topics.streams.example.com').click();
  await page.locator('a[href$="example.com/definition"]').first().click();
  await expectText(page.locator('.swagger-ui').first(), /Topic/);
  await page.goBack();

  // The stock card of the API's providers.
  await page.locator('table a[href$="/component/stream-operator"]').click();
  await page.locator('a[href$="/stream-operator/operator"]').click();
  await expectText(
    byRole('group', 'Package'),
    /2\.3\.1[^]*Succeeded[^]*Upgrade pending/,
  );
  await expectText(byRole('group', 'Manager'), /2 of 2 ready\s+Leader elected/);
  await expectText(
    byRole('group', 'Webhooks'),
    /Served\s+CA valid[^]*policy Fail/,
  );
});

it('shows what an upgrade must settle, and whom it affects', async () => {
  await stack.open('/capstan/operators');
  const operator = byRole('group', 'Stream Operator');
  for (const text of ['Deprecated version', 'Unmigrated storage', 'checkout'])
    await expectText(operator, text);
});

it('shows an instance that is not ready first, and pages through the rest', async () => {
  const { admin } = stack.cluster;
  const topics = Array.from({ length: 12 }, (_, index) => ({
    apiVersion: 'streams.example.com/v1',
    kind: 'Topic',
    metadata: {
      namespace: 'default',
      name: `t${10 + index}`,
      annotations: index > 0 ? { 'farm.io/component': 'yard' } : {},
    },
    spec: { replicas: 1 },
  }));
  await admin.apply([deployment('yard'), ...topics]);
  const condition = { type: 'Ready', status: 'False', reason: 'NoBroker' };
  await admin.patch(
    topics[11],
    { status: { conditions: [condition] } },
    { subresource: 'status' },
  );
  await stack.openComponent('yard', 'crds');
  await expectText(
    byRole('table', 'CRDs').locator('tbody tr').first(),
    /Topic[^]*1 not ready in production/,
  );
  const instances = byRole('region', 'Instances of Topic');
  const first = instances.getByRole('listitem').first();
  await expectReadable(byRole('region', 'Custom resources'), async () => {
    await byRole('button', 'Topic').press('Enter');
    await expectText(first, /default\/t21 in production\s+Not ready/);
  });
  await instances.getByRole('button', { name: /next/i }).press('Enter');
  await expectText(first, 'default/t20');

  await stack.open('/capstan/operators');
  await expectReadable(byRole('region', 'Upgrades'), () =>
    expectText(
      byRole('group', 'Stream Operator'),
      /Not ready in production[^]*yard[^]*1 instance in default of production/,
    ),
  );
});

it.each([
  ['/catalog/default/component/checkout/deployments', /Healthy/],
  ['/capstan/operators?operator=stream-operator', /Leader elected/],
  ['/capstan/environments', /checkout/],
  ['/capstan/policy', /\w/],
  ['/capstan/clusters', /production/],
])('has readable text on %s', async (path, content) => {
  await stack.waitForComponent('checkout');
  await stack.open(path);
  const regions = stack.page.getByRole('region');
  await expectReadable(regions, () =>
    regions.filter({ hasText: content }).first().waitFor(),
  );
});
