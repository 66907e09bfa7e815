import { waitFor } from '@capstan-gitops/devcluster';
import { namespace } from '../catalog/__testUtils__/manifests';
import {
  browserStack,
  expectText,
  watchForReload,
} from './__testUtils__/browserStack';
import { expectReadable } from './__testUtils__/contrast';
import { serveLegacyApp } from './__testUtils__/legacyApp';
import { deployment } from './__testUtils__/manifests';
import { interceptSignals } from './__testUtils__/signalsSocket';

const DEPLOYMENTS_ROUTE = '**/api/capstan/entities/**/deployments';

const stack = browserStack({
  config: {
    capstan: {
      environments: ['staging', 'production'],
      clusters: [{ name: 'production', environment: 'production' }],
    },
  },
});

const tab = () => stack.page.getByRole('region', { name: 'Where it runs' });
const syncState = () => stack.page.getByRole('region', { name: 'Sync state' });
const problems = () => stack.page.getByRole('region', { name: 'Problems' });
const coverage = () =>
  stack.page.getByRole('region', { name: 'Catalog coverage' });
const placement = name =>
  tab().getByRole('listitem', { name: `Deployment ${name} in production` });
const setImage = (name, image) =>
  stack.cluster.kubectl(['set', 'image', `deployment/${name}`, `app=${image}`]);

async function deployAndOpen(manifest) {
  await stack.cluster.admin.apply(manifest);
  await stack.openComponent(manifest.metadata.name, 'deployments');
}

describe('the Deployments tab', () => {
  it('shows kubectl changes without a reload', async () => {
    await deployAndOpen(deployment('cart'));
    await expectText(tab(), 'Live updates on');
    await expectText(placement('cart'), /default[^]*0 of 2[^]*app:1\.0/);
    const wasReloaded = await watchForReload(stack.page);

    await setImage('cart', 'app:2.0');
    await expectText(placement('cart'), 'app:2.0');

    const preview = deployment('cart-preview', {
      'farm.io/component': 'cart',
      'farm.io/environment': 'staging',
    });
    await stack.cluster.kubectl(['apply', '-f', '-'], {
      input: JSON.stringify(preview),
    });
    await expectText(tab(), '2 workloads in 1 cluster');
    expect(
      await tab().getByRole('heading', { level: 3 }).allInnerTexts(),
    ).toEqual(['staging', 'production']);
    expect(await wasReloaded()).toBe(false);
  });

  it("marks a workload from another team's Namespace, also on the card", async () => {
    const guest = deployment('visitor', {
      'farm.io/component': 'inn',
      'farm.io/owner': 'retail',
    });
    guest.metadata.namespace = 'till';
    await deployAndOpen(deployment('inn', { 'farm.io/owner': 'retail' }));
    await stack.cluster.admin.apply([
      namespace('till', { owner: 'payments' }),
      guest,
    ]);
    await expectText(placement('visitor'), 'In a Namespace of payments');
    expect(await placement('inn').innerText()).not.toContain('In a Namespace');
    await stack.openComponent('inn');
    await stack.page.getByText('In a Namespace of payments').waitFor();
  });

  it('says that its socket is cut, polls meanwhile, and recovers', async () => {
    const socket = await interceptSignals(stack.page);
    await deployAndOpen(deployment('search'));
    await expectText(tab(), 'Live updates on');
    const wasReloaded = await watchForReload(stack.page);

    await socket.cut();
    await expectText(tab(), 'Live updates interrupted');
    await setImage('search', 'app:polled');
    await expectText(placement('search'), 'app:polled');

    socket.restore();
    await expectText(tab(), 'Live updates on', 60_000);
    await setImage('search', 'app:signalled');
    await expectText(placement('search'), 'app:signalled');
    expect(await wasReloaded()).toBe(false);
  });

  it('keeps its data through a failed request, but not through a refusal', async () => {
    const { page } = stack;
    const answerWith = (status, message) =>
      page.route(DEPLOYMENTS_ROUTE, route =>
        route.fulfill({ status, json: { error: { message } } }),
      );
    await answerWith(500, 'Out of order');
    await deployAndOpen(deployment('ledger'));
    await expectText(tab(), /Could not load the deployments[^]*Out of order/);

    await page.unrouteAll();
    await expectText(placement('ledger'), 'app:1.0');

    await answerWith(500, 'Out of order');
    await setImage('ledger', 'app:2.0');
    await expectText(tab(), /Stale since \d[^]*Out of order[^]*app:1\.0/);

    await answerWith(403, 'Owners only');
    await expectText(tab(), 'You do not have permission');
    expect(await placement('ledger').count()).toBe(0);
  });

  it('says that its component is gone', async () => {
    await deployAndOpen(deployment('brief'));
    await expectText(
      placement('brief'),
      /No version is serving\s+Rolling out:\s+app:1\.0/,
    );

    await stack.cluster.admin.delete(deployment('brief'));
    const entity = '/api/catalog/entities/by-name/component/default/brief';
    await waitFor(
      async () => (await stack.backstage.fetch(entity)).status === 404,
    );
    // Spares the wait for the periodic refresh.
    await stack.page.evaluate("dispatchEvent(new Event('online'))");
    await expectText(tab(), 'This entity is gone');
    expect(await tab().innerText()).not.toContain('404');
  });

  it('claims that nothing runs only when every source is current', async () => {
    let changes = {};
    await stack.page.route(DEPLOYMENTS_ROUTE, async route => {
      const real = await (await route.fetch()).json();
      const sources = real.sources.map(source => ({ ...source, ...changes }));
      await route.fulfill({ json: { ...real, placements: [], sources } });
    });
    await deployAndOpen(deployment('mailer'));
    await expectText(tab(), 'Not deployed');

    changes = { state: 'forbidden', reason: 'No role' };
    await setImage('mailer', 'app:2.0');
    await expectText(tab(), /refused access[^]*No role[^]*Cannot tell where/);
    await stack.page.unrouteAll({ behavior: 'ignoreErrors' });
  });

  it('shows hostile text as text', async () => {
    const markup = '<img src=x onerror=alert(1)>';
    await deployAndOpen(
      deployment('hostile', { 'farm.io/environment': markup }, markup),
    );
    await expectText(placement('hostile'), markup);
    await expectText(problems(), markup);
    expect(await stack.page.locator('img[src=x]').count()).toBe(0);

    await stack.open('/capstan/clusters');
    await expectText(problems(), markup);
    expect(await stack.page.locator('img[src=x]').count()).toBe(0);
  });
});

describe('problems', () => {
  it('appear on the Clusters page with their fix, and on the entity', async () => {
    const { page, cluster } = stack;
    await stack.open('/capstan/clusters');
    await expectText(
      syncState(),
      /CronJob\s+Live[^]*Deployment\s+Live[^]*StatefulSet\s+Live[^]*Not installed: .*Rollout/,
    );

    await cluster.admin.apply(
      deployment('gifts', { 'farm.io/component': 'Gift Cards' }),
    );
    const row = problems()
      .getByRole('listitem')
      .filter({ hasText: 'Corrected' })
      .filter({ hasText: 'Deployment default/gifts in production' });
    await expectText(
      row,
      /farm\.io\/component[^]*Gift Cards.*gift-cards[^]*Fix: \w/,
    );

    await stack.waitForComponent('gift-cards');
    await row.getByRole('link').press('Enter');
    const card = page.getByRole('group', { name: 'Problems in Kubernetes' });
    await expectText(card, /Gift Cards.*gift-cards[^]*Fix: \w/);

    await cluster.admin.apply(
      deployment('gifts', { 'farm.io/component': 'gift-cards' }),
    );
    await card.getByText('Gift Cards').waitFor({ state: 'detached' });
  });

  it('are paged and filtered by keyboard, through the URL', async () => {
    const { page, cluster } = stack;
    await cluster.admin.apply(
      Array.from({ length: 30 }, (_, i) =>
        deployment(`nameless-${i}`, { 'farm.io/component': '?'.repeat(i + 1) }),
      ),
    );
    const rows = problems().getByRole('listitem');
    await stack.open('/capstan/clusters?cluster=elsewhere&page=9');
    await expectText(problems(), 'No problems known in elsewhere');

    await page
      .getByRole('button', { name: /Filter by cluster/ })
      .press('Enter');
    await page.getByRole('option', { name: 'production' }).press('Enter');
    await waitFor(async () => expect(await rows.count()).toBe(25));
    expect(new URL(page.url()).search).toBe('?cluster=production');
    await expectText(problems(), /1 - 25 of \d+/);
    const firstPage = await rows.allInnerTexts();

    await problems().getByRole('button', { name: /next/i }).press('Enter');
    await page.waitForURL(/cluster=production&page=2$/);
    await waitFor(async () =>
      expect(firstPage).not.toContain(await rows.first().innerText()),
    );

    const secondPage = await rows.count();
    await cluster.admin.delete(deployment('nameless-0'));
    const showChanges = problems().getByRole('button', {
      name: 'Show changes',
    });
    await showChanges.waitFor();
    expect(await rows.count()).toBe(secondPage);
    await showChanges.press('Enter');
    await waitFor(async () => expect(await rows.count()).toBe(secondPage - 1));
  });
});

describe('the Coverage page', () => {
  it('says by keyboard why a workload is not in the catalog, and follows its fix', async () => {
    const { page, cluster } = stack;
    const plain = deployment('unlisted');
    await cluster.admin.apply({
      ...plain,
      metadata: { ...plain.metadata, annotations: {} },
    });
    await stack.open('/capstan/clusters');
    await problems()
      .getByRole('link', { name: /not in the catalog/ })
      .press('Enter');
    await coverage().getByRole('searchbox').fill('unlisted');
    await page.waitForURL('**/capstan/coverage?search=unlisted');
    await expectText(coverage(), /default\/unlisted[^]*adoption is off/);
    await expectReadable(coverage(), () =>
      expectText(coverage(), 'adoption is off'),
    );

    const choice = coverage().getByRole('button', { name: /No component/ });
    await choice.press('Enter');
    await page.waitForURL(/status=no-component/);
    await choice.and(page.locator(':focus[aria-pressed=true]')).press('Enter');
    await page.waitForURL('**/capstan/coverage?search=unlisted');

    await page
      .context()
      .grantPermissions(['clipboard-read', 'clipboard-write']);
    await coverage()
      .getByRole('button', { name: /^Copy farm/ })
      .press('Enter');
    await expectText(coverage(), 'Copied');
    const line = await page.evaluate('navigator.clipboard.readText()');
    await cluster.kubectl([
      'annotate',
      'deployment/unlisted',
      `${line}`.replace(': ', '='),
    ]);
    await expectText(coverage(), /Component unlisted[^]*farm\.io\/owner/);

    await coverage().getByRole('searchbox').fill('absent');
    await expectText(coverage(), /Nothing named “absent”[^]*another kind/);
  });
});

describe('a cluster that goes away', () => {
  it('is one message with since and why, until it is back', async () => {
    await deployAndOpen(deployment('orders'));
    await expectText(tab(), 'Live updates on');
    const wasReloaded = await watchForReload(stack.page);
    const message = tab()
      .getByRole('status')
      .filter({ hasText: 'stale since' });

    await stack.cluster.stopApiServer();
    await expectText(
      message,
      /Cluster production has been stale since \d[^]*refused the connection/,
    );
    await expectText(placement('orders'), /Stale[^]*app:1\.0/);
    expect(await message.count()).toBe(1);

    await stack.cluster.startApiServer();
    await setImage('orders', 'app:2.0');
    await expectText(placement('orders'), 'app:2.0', 90_000);
    await message.waitFor({ state: 'detached', timeout: 90_000 });
    expect(await placement('orders').innerText()).not.toContain('Stale');
    expect(await wasReloaded()).toBe(false);
  });
});

describe('a cluster that loses most of its entities', () => {
  it('shows them as kept, until their removal is confirmed by keyboard', async () => {
    const { page, cluster } = stack;
    const lost = Array.from({ length: 20 }, (_, i) => deployment(`lost-${i}`));
    await cluster.admin.apply(lost);
    for (const { metadata } of lost)
      await stack.waitForComponent(metadata.name);
    await stack.openComponent('lost-0', 'deployments');
    await expectText(tab(), 'Live updates on');

    await Promise.all(lost.map(it => cluster.admin.delete(it)));
    await expectText(
      tab(),
      /Kept as stale: missing from cluster production[^]*not returned by \w/,
    );
    await expectText(placement('lost-0'), /Missing[^]*no longer has it/);

    await stack.open('/capstan/clusters');
    const holds = page.getByRole('region', { name: 'Removals on hold' });
    await expectText(holds, /Cluster production: 2\d entities kept as stale/);
    await holds.getByRole('button', { name: /Confirm removal/ }).press('Enter');
    const remove = page
      .getByRole('dialog')
      .getByRole('button', { name: 'Remove' });
    await remove.press('Enter');
    await expectText(
      holds.locator(':focus'),
      'Removal confirmed in production',
    );
    const entity = '/api/catalog/entities/by-name/component/default/lost-0';
    await waitFor(
      async () => (await stack.backstage.fetch(entity)).status === 404,
    );
  });
});

describe('an app on the legacy frontend system', () => {
  it('has the card, the live tab and the pages', async () => {
    const { page } = stack;
    await serveLegacyApp(page);
    await stack.cluster.admin.apply(deployment('archive'));
    await stack.openComponent('archive');
    await page.getByRole('link', { name: 'See details' }).click();
    await expectText(tab(), 'Live updates on');

    await setImage('archive', 'app:legacy');
    await expectText(placement('archive'), 'app:legacy');

    await page.getByRole('button', { name: /more/i }).first().click();
    await page.getByRole('menuitem', { name: /Remove from/ }).click();
    await expectText(page.getByRole('dialog'), 'Deployment default/archive');

    await stack.open('/capstan/clusters');
    await expectText(syncState(), 'production');
    await problems().getByRole('button', { name: 'Filter by cluster' }).click();
    await page.getByRole('option', { name: 'production' }).click();
    await page.waitForURL('**/capstan/clusters?cluster=production');
    await stack.open('/capstan/coverage?search=archive');
    await expectText(coverage(), 'Component archive');
    expect(await page.locator('link[href="/legacy/app.css"]').count()).toBe(1);
  });
});
