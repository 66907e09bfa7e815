import {
  brokenReleaseFiles,
  startArgoCdStandIn,
  startGitServer,
  startPodStandIn,
  startRolloutStandIn,
  waitFor,
} from '@capstan-gitops/devcluster';
import {
  EXAMPLE_MODULE,
  installExampleTools,
} from '../extensions/__testUtils__/exampleTools';
import {
  browserStack,
  expectText,
  watchForReload,
} from './__testUtils__/browserStack';
import { diagnosisPageTests } from './__testUtils__/diagnosisPageTests';
import { fluxPageTests } from './__testUtils__/fluxPageTests';
import { historyPageTests } from './__testUtils__/historyPageTests';
import { infrastructurePageTests } from './__testUtils__/infrastructurePageTests';
import { deployment } from './__testUtils__/manifests';
import { providerPageTests } from './__testUtils__/providerPageTests';

const analysis = { templates: [{ templateName: 'success-rate' }] };
const canary = {
  trafficRouting: {},
  steps: [
    { setWeight: 20 },
    { analysis },
    { pause: {} },
    { setWeight: 50 },
    { pause: {} },
    { setWeight: 80 },
    { pause: { duration: '10m' } },
  ],
};
const blueGreen = {
  abortScaleDownDelaySeconds: 1,
  autoPromotionEnabled: false,
  prePromotionAnalysis: analysis,
  postPromotionAnalysis: analysis,
};

/** One that the user `keeper` owns, on its way from app:1.0 to the image. */
function rollout(name, strategy, image = 'app:2.0') {
  const annotations = {
    'farm.io/owner': 'user:keeper',
    'argocd.argoproj.io/tracking-id': `${name}:argoproj.io/Rollout:default/${name}`,
    'stand-in/earlier-tags': '1.0',
  };
  const { metadata, spec } = deployment(name, annotations, image);
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Rollout',
    metadata,
    spec: { ...spec, strategy },
  };
}

const basket = rollout('basket', { canary });
const search = rollout('search', { canary });
const web = rollout('web', { blueGreen });
const idle = index => {
  const manifest = deployment(`idle-${String(index).padStart(2, '0')}`, {
    'farm.io/component': 'idle',
    'farm.io/environment': 'staging',
  });
  return { ...manifest, spec: { ...manifest.spec, replicas: 0 } };
};

/** The demo's files, with `keeper` as their owner, since this catalog has no teams. */
const keepersFiles = () =>
  Object.fromEntries(
    Object.entries(brokenReleaseFiles()).map(([path, text]) => [
      path,
      text.replace('owner: team-checkout', 'owner: user:keeper'),
    ]),
  );

let git;
let standIns = [];
afterAll(async () => {
  await Promise.all(standIns.map(it => it.stop()));
  await git?.stop();
});

const stack = browserStack({
  controllerManager: true,
  optIn: ['rollout-actions', 'workload-restart', 'logs', 'flux-actions'],
  modules: [EXAMPLE_MODULE],
  async prepare(cluster) {
    await installExampleTools(cluster);
    git = await startGitServer({});
    await git.commit(keepersFiles(), 'Add the sample');
    standIns = [
      await startPodStandIn(cluster),
      await startRolloutStandIn(cluster, { measurementMs: 10 }),
      await startArgoCdStandIn({ git, clusters: [cluster] }),
    ];
    const idlers = Array.from({ length: 55 }, (_, index) => idle(index));
    await cluster.admin.apply([basket, search, web, ...idlers]);
  },
  config: {
    capstan: {
      clusters: [{ name: 'production', environment: 'production' }],
      rollouts: {
        actions: {
          enabled: true,
          allowWorkload: ['restart'],
          allowDelivery: [
            'shipper/suspend',
            'shipper/resume',
            'flux/suspend',
            'flux/resume',
          ],
        },
      },
    },
  },
});

const dialog = () => stack.page.getByRole('dialog');
const button = (within, name) =>
  within.getByRole('button', { name, exact: true });
const statusOf = async ref => (await stack.cluster.admin.get(ref)).status;

async function openAs(user, name) {
  await stack.openComponent(name, `deployments?user=${user}`);
  const placement = stack.page.getByRole('listitem', {
    name: `Rollout ${name} in production`,
  });
  await expectText(placement, 'Waiting for promotion');
  return placement;
}

describe('a canary', () => {
  it('is promoted by its owner by one pause, even with double clicks', async () => {
    const posts = [];
    stack.page.on('request', request => {
      if (request.url().endsWith('/promote')) posts.push(request);
    });
    const placement = await openAs('keeper', 'basket');
    await expectText(
      placement,
      /20% of traffic[^]*Stable[^]*app:1\.0[^]*Canary[^]*app:2\.0[^]*step 2\s+Successful/,
    );
    await placement
      .getByRole('img', { name: /success-rate, oldest first: 0\.99\d, / })
      .waitFor();

    await button(placement, 'Promote').dblclick();
    await expectText(
      dialog(),
      /Set weight to 50%[^]*Rollout\s+basket\s+Namespace\s+default\s+Cluster\s+production/,
    );
    await button(dialog(), 'Promote').dblclick();
    await expectText(placement, 'Promotion requested');
    await expectText(placement, /Waiting for promotion[^]*50% of traffic/);
    expect(await statusOf(basket)).toMatchObject({ currentStepIndex: 4 });
    expect(posts).toHaveLength(1);
    expect(await dialog().count()).toBe(0);
  });

  it('shows a new weight live, and refuses what was chosen before it', async () => {
    const placement = await openAs('keeper', 'basket');
    const wasReloaded = await watchForReload(stack.page);
    const { currentStepIndex } = await statusOf(basket);
    await button(placement, 'Promote').press('Enter');
    await dialog().waitFor();

    await stack.cluster.admin.patch(
      basket,
      {
        status: {
          pauseConditions: null,
          controllerPause: false,
          currentStepIndex: 5,
        },
      },
      { subresource: 'status' },
    );
    // The dialog hides the page from queries by role.
    await expectText(
      stack.page.locator('[aria-label="Rollout basket in production"]'),
      /Timed pause ends in \d+m \d\ds[^]*80% of traffic/,
    );
    await expectText(dialog(), `Step ${currentStepIndex + 1} of 7`);
    await button(dialog(), 'Promote').press('Enter');
    await expectText(dialog(), 'The rollout has changed');
    expect(await button(dialog(), 'Promote').isDisabled()).toBe(true);
    expect(await statusOf(basket)).toMatchObject({
      phase: 'Paused',
      currentStepIndex: 6,
    });
    await stack.page.keyboard.press('Escape');
    await dialog().waitFor({ state: 'detached' });
    expect(await wasReloaded()).toBe(false);
  });

  it('offers a non-owner no buttons, and the backend refuses them', async () => {
    const placement = await openAs('visitor', 'search');
    expect(
      await placement.getByRole('group', { name: 'Actions' }).count(),
    ).toBe(0);
    await expectText(placement, 'Ask its owner, keeper, to act');

    const { backstage, cluster } = stack;
    const { resourceVersion } = (await cluster.admin.get(search)).metadata;
    const response = await backstage.fetch(
      '/api/capstan/entities/component/default/search/rollouts/production/default/search/promote',
      {
        method: 'POST',
        token: await backstage.signIn('visitor'),
        body: JSON.stringify({ resourceVersion }),
      },
    );
    expect(response.status).toBe(403);
    expect(await statusOf(search)).toMatchObject({ currentStepIndex: 2 });
  });
});

describe('the overview', () => {
  it("leads to the tab, which links Argo CD's commit and gives its error", async () => {
    const { page, cluster } = stack;
    const revision = 'a1b2c3d'.padEnd(40, '0');
    await cluster.admin.apply({
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { name: 'search' },
      spec: {
        source: { repoURL: 'https://github.com/shop/ops.git', path: 'search' },
        destination: { name: 'in-cluster', namespace: 'default' },
      },
      status: {
        sync: { status: 'OutOfSync' },
        health: { status: 'Suspended' },
        history: [{ id: 1, revision, deployedAt: '2026-01-01T00:00:00Z' }],
        conditions: [{ type: 'ComparisonError', message: '<b>No chart</b>' }],
      },
    });
    await stack.openComponent('search');
    const card = page.getByRole('group', { name: 'Deployments' });
    await expectText(
      card,
      /production[^]*Paused[^]*20% of traffic[^]*app:1\.0\s+Rolling out, partly serving:\s+app:2\.0/,
    );

    await card.getByRole('link', { name: 'See details' }).press('Enter');
    const argo = page.getByRole('group', { name: 'Argo CD' });
    await expectText(argo, /Out of sync\s+Suspended/);
    const diagnosis = page.getByRole('group', { name: 'Diagnosis' });
    await expectText(diagnosis, '<b>No chart</b>');
    // What runs did not cause a failed render, and must not be offered for a revert.
    await page.getByRole('group', { name: 'Last change' }).waitFor();
    expect(await diagnosis.innerText()).not.toContain('Last change');
    expect(
      await argo.getByRole('link', { name: 'a1b2c3d' }).getAttribute('href'),
    ).toBe(`https://github.com/shop/ops/commit/${revision}`);
  });
});

describe('a blue-green', () => {
  it('is promoted, and its next version aborted', async () => {
    const placement = await openAs('keeper', 'web');
    const side = name => placement.getByRole('group', { name, exact: true });
    async function confirm(action) {
      await button(placement, action).press('Enter');
      await button(dialog(), action).press('Enter');
    }
    await expectText(side('Active'), 'app:1.0');
    await expectText(side('Preview'), 'app:2.0');
    await expectText(placement, /Pre-promotion analysis\s+Successful/);

    await confirm('Promote');
    await expectText(placement, 'Healthy');
    await expectText(side('Active'), 'app:2.0');
    await placement.getByRole('button', { name: /^Past analysis/ }).click();
    await expectText(placement, /Post-promotion analysis\s+Successful/);

    await stack.cluster.admin.apply(rollout('web', { blueGreen }, 'app:3.0'));
    await expectText(placement, /Waiting for promotion[^]*app:3\.0/);
    await confirm('Abort');
    await expectText(placement, /Degraded[^]*Aborted[^]*Retry/);
    await expectText(side('Active'), 'app:2.0');
    expect(await statusOf(web)).toMatchObject({ abort: true });
  });
});

providerPageTests(stack);
diagnosisPageTests(stack, () => git);
historyPageTests(stack);
fluxPageTests(stack);
infrastructurePageTests(stack);

describe('the Environments page', () => {
  const table = () => stack.page.getByRole('table', { name: 'Workloads' });
  const names = () => table().locator('tbody th a').allInnerTexts();
  const expectNames = expected =>
    waitFor(async () => expect(await names()).toEqual(expected));

  it('keeps its filters through a reload', async () => {
    const { page } = stack;
    await stack.open('/capstan/environments?user=keeper');
    await expectText(page.getByRole('region', { name: 'Rollouts' }), '60 work');
    expect(await names()).toHaveLength(50);
    expect((await names()).slice(0, 4).sort()).toEqual([
      'basket',
      'payments',
      'search',
      'web',
    ]);

    await page.getByRole('switch', { name: 'Only mine' }).press('Space');
    await waitFor(async () => expect(await names()).toHaveLength(5));
    await page.getByRole('button', { name: /Filter by phase/ }).press('Enter');
    await page.getByRole('option', { name: /^Paused/ }).press('Enter');
    await page.getByRole('searchbox').fill('sea');
    await expectNames(['search']);
    expect(new URL(page.url()).search).toBe(
      '?mine=true&phase=paused&search=sea',
    );

    await page.reload();
    await expectNames(['search']);
    await expectText(
      table(),
      /Step 3 of 7 · 20% of traffic[^]*app:1\.0\s+Rolling out[^]*app:2\.0/,
    );
    await expectText(page.getByRole('search'), 'Paused (1)');
    expect(await page.getByRole('switch').isChecked()).toBe(true);
    expect(await page.getByRole('searchbox').inputValue()).toBe('sea');
  });

  it('does not move the rows of a later page', async () => {
    const from = first =>
      Array.from({ length: 55 - first }, (_, i) => `idle-${first + i}`);
    await stack.open('/capstan/environments?environment=staging&page=2');
    await expectNames(from(50));

    await stack.cluster.admin.delete(idle(0));
    await expectText(table(), /idle-50[^]*No longer on this page[^]*idle-51/);
    expect(await names()).toEqual(from(50));
    await button(stack.page, 'Show changes').press('Enter');
    await expectNames(from(51));
  });
});
