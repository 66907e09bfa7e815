import {
  backstageClient,
  describeWithPrograms,
  freePort,
  GIT_ENV,
  REAL_PROGRAMS,
  run,
  runDemo,
  waitFor,
  workDir,
} from '@capstan-gitops/devcluster';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectText, watchForReload } from './__testUtils__/browserStack';
import { launchChromium } from './launchChromium';

/** A push has every Application rendered again, on as few as two cores. */
const SYNC_MS = 180_000;
const TEST_MS = 900_000;

describeWithPrograms(REAL_PROGRAMS, 'scripts/demo --real', () => {
  let dir;
  let demo;
  let backstage;
  let browser;
  let page;

  const git = async (...args) =>
    String(
      await run(
        'git',
        ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args],
        {
          cwd: join(dir.path, 'clone'),
          env: GIT_ENV,
        },
      ),
    ).trim();

  /** Gives the commit's id. */
  async function push(
    ...edits: [path: string, from: string | RegExp, to: string][]
  ) {
    await git('pull', '--ff-only');
    for (const [path, from, to] of edits) {
      const file = join(dir.path, 'clone', path);
      writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
    }
    await git('commit', '-am', 'Change the shop');
    await git('push');
    return git('rev-parse', 'HEAD');
  }

  const kubectl = async (cluster, ...args) =>
    String(
      await run('kubectl', [
        `--kubeconfig=${demo.summary.clusters.find(it => it.name === cluster).kubeconfig}`,
        `--cache-dir=${join(dir.path, 'kubectl')}`,
        ...args,
      ]),
    );
  const read = async path => (await backstage.fetch(`/api/${path}`)).json();
  const entity = name =>
    read(`catalog/entities/by-name/component/default/${name}`);
  const eventually = check =>
    waitFor(check, { timeoutMs: SYNC_MS, intervalMs: 500 });
  const shows = (locator, text) => expectText(locator, text, SYNC_MS);

  async function open(name, tab) {
    await page.goto(
      `${backstage.url}/catalog/default/component/${name}/${tab}?user=checkout-developer`,
    );
    return watchForReload(page);
  }

  beforeAll(async () => {
    dir = workDir('real-demo');
    demo = await runDemo(
      dir.path,
      ['--real', '--port', `${await freePort()}`],
      TEST_MS,
    );
    backstage = backstageClient(demo.summary.url, demo.summary.token);
    await run('git', ['clone', demo.summary.gitUrl, join(dir.path, 'clone')], {
      env: GIT_ENV,
    });
    browser = await launchChromium();
    page = await browser.newPage({ locale: 'en-US' });
    page.setDefaultTimeout(60_000);
  }, TEST_MS + 60_000);

  afterAll(async () => {
    await browser?.close();
    if (demo?.child.kill('SIGTERM')) await once(demo.child, 'exit');
    await dir.dispose();
  });

  it('says that each program is real', () => {
    const names = [
      'Argo CD',
      'Argo Rollouts',
      'Flux',
      'Flagger',
      'Kyverno',
      'Gatekeeper',
      'Gitea',
    ];
    expect(demo.summary.real).toEqual(names);
    for (const name of names)
      expect(demo.output).toMatch(new RegExp(`${name} +real\n`));
  });

  it(
    "takes a push to the catalog, through the plugin's stamps and Gitea's integration",
    async () => {
      const commit = await push(
        [
          'services/wishlist/catalog-info.yaml',
          'team-storefront',
          'team-discovery',
        ],
        ['services/wishlist/staging/kustomization.yaml', '1.3.0', '1.4.0'],
      );
      await eventually(async () => {
        expect(await entity('wishlist')).toMatchObject({
          metadata: {
            title: 'Wishlist',
            k8sCatalogUrl: expect.stringContaining('/src/branch/main/'),
          },
          spec: { owner: expect.stringContaining('team-discovery') },
        });
        const { placements, problems } = await read(
          'capstan/entities/component/default/wishlist/deployments',
        );
        expect(problems).toEqual([]);
        expect(
          placements.find(
            it => it.cluster === 'staging' && it.kind === 'Deployment',
          ),
        ).toMatchObject({
          images: [expect.stringMatching(/:1\.4\.0$/)],
          argo: { sync: 'Synced', sources: [{ revision: commit }] },
        });
      });
    },
    TEST_MS,
  );

  it(
    'rolls a push out as a canary that its owner promotes, and lets them abort the next',
    async () => {
      const release = tag =>
        push([
          'apps/production/checkout/checkout.yaml',
          /shop\/checkout:[\d.]+/,
          `shop/checkout:${tag}`,
        ]);
      const routed = weight =>
        eventually(async () => {
          const ingress = await kubectl(
            'production',
            '-n',
            'checkout',
            'get',
            'ingress/checkout-checkout-canary',
            '-o=json',
          );
          expect(JSON.parse(ingress).metadata.annotations).toMatchObject({
            'nginx.ingress.kubernetes.io/canary-weight': weight,
          });
        });
      const wasReloaded = await open('checkout', 'deployments');
      const placement = page.locator(
        '[aria-label="Rollout checkout in production"]',
      );
      async function act(name) {
        await placement.getByRole('button', { name, exact: true }).click();
        await page
          .getByRole('dialog')
          .getByRole('button', { name, exact: true })
          .click();
        await page.getByRole('dialog').waitFor({ state: 'detached' });
      }

      const waitsAt20 = (stable, canary) =>
        new RegExp(
          `Waiting for promotion[^]*20% of traffic[^]*Stable[^]*checkout:${stable}[^]*Canary\\s+1 of 1 pod\\s+Revision.*\\s+\\S*checkout:${canary}[^]*step 2\\s+Successful`,
        );

      const commit = await release('2.9.0');
      await shows(placement, waitsAt20('2.7.3', '2.9.0'));
      const link = await placement
        .getByRole('group', { name: 'Last change' })
        .getByRole('link', { name: commit.slice(0, 7) })
        .getAttribute('href');
      expect(await (await fetch(link)).text()).toContain('Change the shop');
      await act('Promote');
      await shows(placement, /Waiting for promotion[^]*50% of traffic/);
      await routed('50');
      await act('Promote');
      await shows(placement, /Timed pause[^]*80% of traffic/);
      await eventually(async () => {
        const { placements } = await read(
          'capstan/entities/component/default/checkout/deployments',
        );
        const { health, revisions } = placements.find(
          it => it.cluster === 'production' && it.rollout,
        );
        expect(health).toBe('healthy');
        expect(
          revisions.find(it => it.roles.includes('stable')).images[0],
        ).toMatch(/:2\.9\.0$/);
      });

      await release('2.10.0');
      await shows(placement, waitsAt20('2.9.0', '2.10.0'));
      await routed('20');
      await act('Abort');
      await shows(placement, /Aborted/);
      await routed('0');
      expect(await wasReloaded()).toBe(false);
    },
    TEST_MS,
  );

  it(
    "shows Kyverno's failure on the open tab, and clears it",
    async () => {
      const tag = (from, to) =>
        push([
          'apps/production/checkout/payments.yaml',
          `payments:${from}`,
          `payments:${to}`,
        ]);
      const wasReloaded = await open('payments', 'policy');
      const status = page.getByRole('status', { name: 'Policy status' });
      await shows(status, /Passing/);
      await tag('3.3.0-broken', 'latest');
      await shows(status, /Failing/);
      await shows(page.getByRole('list', { name: 'Policy results' }), /latest/);
      await tag('latest', '3.2.1');
      await shows(status, /Passing/);
      expect(await wasReloaded()).toBe(false);
    },
    TEST_MS,
  );

  it(
    "shows the failure that Gatekeeper's audit finds",
    () =>
      eventually(async () => {
        const policy = await read(
          'capstan/entities/component/default/shipping/policy',
        );
        expect(policy.status).toBe('failing');
        expect(JSON.stringify(policy)).toMatch(/gatekeeper/i);
      }),
    TEST_MS,
  );

  it(
    'deploys what a form commits, and prunes nothing for a typo in its Katalog',
    async () => {
      const response = await backstage.fetch('/api/capstan/v1/apply', {
        method: 'POST',
        body: JSON.stringify({
          target: 'webservice',
          name: 'gift-cards',
          team: 'team-checkout',
          image: 'example.com/gift-cards:1',
        }),
      });
      expect(await response.json()).toMatchObject({
        commit: expect.any(String),
      });
      await eventually(async () =>
        expect((await entity('gift-cards')).spec.owner).toContain(
          'team-checkout',
        ),
      );
      const uid = () =>
        kubectl(
          'staging',
          '-n',
          'web-services',
          'get',
          'deploy/gift-cards',
          '-o=jsonpath={.metadata.uid}',
        );
      const before = await uid();

      await push([
        'forms/katalog.yaml',
        'platform.myorg.io',
        'platform.myorg.oi',
      ]);
      await eventually(async () => {
        const { placements } = await read(
          'capstan/entities/component/default/gift-cards/deployments',
        );
        expect(placements[0].argo.error.message).toMatch(/gift-cards/);
      });
      expect(await uid()).toBe(before);
    },
    TEST_MS,
  );
});
