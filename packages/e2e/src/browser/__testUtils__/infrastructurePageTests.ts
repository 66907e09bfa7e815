import {
  CLOUD_PROVIDER,
  parseManifests,
  readTree,
  repoPath,
  startCloudStandIn,
  startCrossplaneStandIn,
  startKroStandIn,
  waitFor,
} from '@capstan-gitops/devcluster';
import { expectText, watchForReload } from './browserStack';
import { expectReadable } from './contrast';
import { deployment } from './manifests';

/** The demo's objects, with `keeper` as their owner, since this catalog has no teams. */
const sample = (folder: string) =>
  Object.values(readTree(repoPath('catalog', folder))).flatMap(text =>
    parseManifests(text.replace(/owner: team-\w+/g, 'owner: user:keeper')),
  );

const [database] = sample('self-service/production/databases').filter(
  it => it.metadata.name === 'invoices-db',
);
const site = {
  apiVersion: 'platform.shop.example.com/v1',
  kind: 'StaticSite',
  metadata: {
    name: 'bills',
    namespace: 'default',
    annotations: {
      'farm.io/component': 'bills',
      'farm.io/owner': 'user:keeper',
      'farm.io/depends-on': 'resource:invoices-db',
    },
  },
  spec: { image: 'app:1.0', replicas: 1 },
};

const CAUSE =
  /The provider of Bucket \S+ reports an error, for 3 hours[^]*, in production\.[^]*access denied/;

/** For a stack that has the pod stand-in and a controller manager. */
export function infrastructurePageTests(stack) {
  describe('Crossplane and kro, installed while Backstage runs', () => {
    const standIns = [];
    const cause = () =>
      stack.page.getByRole('group', { name: 'Infrastructure cause' });
    const tab = () =>
      stack.page.getByRole('region', { name: 'Infrastructure' });
    const item = name => tab().getByRole('treeitem', { name });
    const link = (within, name) => within.getByRole('link', { name });

    beforeAll(async () => {
      const { cluster, backstage } = stack;
      const crossplane = await startCrossplaneStandIn(cluster);
      standIns.push(crossplane, await startKroStandIn(cluster));
      await crossplane.install(CLOUD_PROVIDER);
      const failingHours = { 'invoices-db': 3 };
      standIns.push(startCloudStandIn(cluster, { failingHours }));
      await cluster.admin.apply(sample('infrastructure'));
      // Their kinds are served a moment after their definitions are applied.
      await waitFor(() => cluster.admin.apply([database, site]));
      await waitFor(
        async () => {
          const answer = await backstage.fetch(
            '/api/capstan/entities/component/default/bills/infrastructure',
          );
          return (await answer.text()).includes('access denied');
        },
        { description: 'the failure of the database' },
      );
    });
    // Other tests count the cluster's workloads.
    afterAll(async () => {
      await Promise.all(standIns.map(it => it.stop()));
      await stack.cluster.admin.delete(deployment('bills'));
      await stack.cluster.kubectl([
        'delete',
        'deployments',
        '--all',
        '--namespace=crossplane-system',
      ]);
    });

    it('lead from a component to its database’s cause, and to what made its workload', async () => {
      const { page } = stack;
      await stack.openComponent('bills', '?user=keeper');
      await expectText(cause(), CAUSE);
      await link(page, 'See details').press('Enter');
      const placement = page.getByRole('listitem', {
        name: 'Deployment bills in production',
      });
      await expectText(placement, 'Made by StaticSite bills');
      await expectText(cause(), CAUSE);

      await link(placement, 'StaticSite bills').press('Enter');
      await item(/^StaticSite bills/)
        .and(page.locator('[aria-selected=true]:focus'))
        .waitFor();
      const dependency = tab().getByRole('group', { name: /^Database / });
      await expectText(dependency, 'Dependency');
      expect(await link(dependency, 'invoices-db').getAttribute('href')).toBe(
        '/catalog/default/resource/invoices-db/infrastructure',
      );
    });

    it('tell someone else that it fails and whom to ask, but not why', async () => {
      await stack.open('/catalog/default/resource/invoices-db/infrastructure');
      await expectText(tab(), /fails, for 3 hours[^]*Ask keeper[^]*permission/);
      expect(await tab().innerText()).not.toMatch(/Bucket|denied/);
    });

    it('show a tree by keyboard, and keep the reader’s place while it changes', async () => {
      const { page, cluster } = stack;
      await page.setViewportSize({ width: 420, height: 720 });
      await stack.open(
        '/catalog/default/resource/invoices-db/infrastructure?user=keeper',
      );
      await expectText(cause(), CAUSE);
      const wasReloaded = await watchForReload(page);
      await expectText(item(/^Database /), 'Has Secrets, not shown');
      await cause()
        .getByRole('button', { name: /^Backup / })
        .press('Enter');
      await item(/^Backup /)
        .and(page.locator(':focus'))
        .waitFor();
      await item(/^Bucket /).press('Enter');
      const events = tab().getByRole('group', { name: 'Events' });
      await expectReadable(tab(), () =>
        expectText(events, 'CannotCreateExternalResource'),
      );
      expect(await tab().evaluate(it => it.scrollWidth - it.clientWidth)).toBe(
        0,
      );

      const plan = item(/^BackupPlan /);
      const name = /BackupPlan · plan\s+(\S+)/.exec(await plan.innerText())[1];
      const pause = paused =>
        cluster.admin.patch(
          {
            apiVersion: 'cloud.m.example.com/v1',
            kind: 'BackupPlan',
            metadata: { namespace: 'databases', name },
          },
          { metadata: { annotations: { 'crossplane.io/paused': paused } } },
        );
      await item(/^Bucket /).focus();
      const held = page.locator('[role=treeitem][aria-selected=true]:focus');
      const before = await held.boundingBox();
      try {
        await pause('true');
        await expectText(cause(), `BackupPlan ${name} is paused`);
        await expectText(held, /^Bucket/);
        expect((await held.boundingBox()).y).toBeCloseTo(before.y, -1);
      } finally {
        await pause(null);
      }

      await tab().getByRole('radio', { name: 'Table' }).press('Enter');
      await page.waitForURL(/view=table.*object=production%2FBucket/);
      await expectText(
        tab().getByRole('table'),
        /bucket\s+Degraded[^]*shop-[^]*CannotCreateExternalResource/,
      );
      expect(await wasReloaded()).toBe(false);
    });
  });
}
