import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { backstageClient } from '../backstage/backstageClient';
import { repoPath, workDir } from '../support/paths';
import { freePort, portProblem } from '../support/ports';
import { run } from '../support/processes';
import { waitFor } from '../support/waitFor';
import { runDemo } from './runDemo';

/** Within the limit on a user's requests. */
const PLAN_EVERY_MS = 6_000;

const cwd = workDir('demo');
const summaryPath = join(cwd.path, 'data/demo.json');
afterAll(() => cwd.dispose());

/** The demo's controllers and stand-ins are still at work when it is ready. */
const eventually = (check, intervalMs = undefined) =>
  waitFor(check, { timeoutMs: 90_000, intervalMs });

function runToEnd(script, args, env = process.env) {
  return spawnSync(repoPath('scripts', script), args, {
    cwd: cwd.path,
    env,
    encoding: 'utf8',
  });
}

describe('the scripts', () => {
  it.each([
    [['--prot', '1'], 'Unknown option: --prot'],
    [['--real', '--bare'], 'cannot be combined with --bare'],
    [['--port'], '--port needs a value'],
    [['--port', '70000'], 'from 1 to 65535, not "70000"'],
    [['--config', 'absent.yaml'], 'cannot read the file absent.yaml'],
  ])('refuse scripts/demo %j', (args, message) => {
    expect(runToEnd('demo', args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });

  it("run a command in the caller's folder, adding nothing to its output", () => {
    const { stdout, status } = runToEnd('env', ['sh', '-c', 'pwd -P; exit 3']);
    expect(stdout).toBe(
      spawnSync('pwd', ['-P'], { cwd: cwd.path }).stdout.toString(),
    );
    expect(status).toBe(3);
  });

  it('say what to install when there are no tools and no way to get them', async () => {
    const bin = join(cwd.path, 'bin');
    workDir('bin', bin);
    for (const name of ['bash', 'dirname']) {
      const path = await run('sh', ['-c', `command -v ${name}`]);
      symlinkSync(path.toString().trim(), join(bin, name));
    }
    const { status, stdout, stderr } = runToEnd('env', ['true'], {
      PATH: bin,
      CAPSTAN_TOOLCHAIN_DIR: join(cwd.path, 'toolchain'),
    });
    expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
    expect(stderr).toMatch(/Node.js 22.13[^]*kube-apiserver[^]*micromamba/);
  });
});

describe('the demo', () => {
  let port;
  let child;
  let summary;

  async function start() {
    const demo = await runDemo(cwd.path, ['--port', `${port}`], 400_000);
    ({ child, summary } = demo);
    expect(demo.output).toContain(`\nReady: http://127.0.0.1:${port}\n`);
  }

  const kubectl = async (...args) =>
    String(
      await run('kubectl', [
        '--kubeconfig',
        summary.clusters[0].kubeconfig,
        ...args,
      ]),
    );

  async function entities(filter) {
    const response = await fetch(
      `${summary.url}/api/catalog/entities?filter=${filter}`,
      {
        headers: { authorization: `Bearer ${summary.token}` },
      },
    );
    return response.json();
  }

  /** Leaves out operators and the APIs of CRDs and definitions, which Git does not hold. */
  const sampleEntities = async kind =>
    (await entities(`kind=${kind}`)).filter(({ metadata: { annotations } }) =>
      ['operator', 'crd', 'defined-kinds'].every(
        key => !annotations[`capstan/${key}`],
      ),
    );

  const isRunning = pid =>
    /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid]).stdout.toString());

  beforeAll(async () => {
    port = await freePort();
    await start();
  }, 420_000);
  afterAll(() => child?.kill('SIGKILL'));

  it('has the sample in the catalog once it is ready', async () => {
    expect(summary.clusters.map(it => it.name)).toEqual([
      'staging',
      'production',
    ]);
    expect(await sampleEntities('component')).toHaveLength(20);
    expect(await sampleEntities('api')).toHaveLength(2);
    expect(await entities('metadata.name=cart')).toMatchObject([
      {
        spec: {
          owner: expect.stringContaining('team-checkout'),
          system: expect.stringContaining('ordering'),
        },
      },
    ]);
  });

  it('adopts a release as one component, and has a gap of each kind', () =>
    eventually(async () => {
      const [rewards] = await entities('metadata.name=rewards');
      expect(rewards.spec).toMatchObject({
        owner: 'group:default/team-checkout',
        system: 'system:default/loyalty',
        lifecycle: 'experimental',
      });
      const { 'capstan/placements': placements } = rewards.metadata.annotations;
      expect(JSON.parse(placements)).toHaveLength(5);
      expect(await entities('kind=system,metadata.name=loyalty')).toHaveLength(
        1,
      );
      const response = await fetch(`${summary.url}/api/capstan/coverage`, {
        headers: { authorization: `Bearer ${summary.token}` },
      });
      const { items } = await response.json();
      expect(
        items.map(it => [it.status, it.entityRef ?? it.object.name]),
      ).toEqual(
        expect.arrayContaining([
          ['no-component', 'label-printer'],
          ['no-owner', 'component:default/vouchers'],
          ['not-running', 'component:default/label-printer'],
        ]),
      );
    }));

  it.each([
    ['cart', 'failing'],
    ['shipping', 'failing'],
    ['payments', 'passing'],
    ['returns', 'passing'],
    ['search-indexer', 'passing'],
    ['log-agent', 'not-evaluated'],
  ])('shows the policy results of %s as %s', (name, status) =>
    eventually(async () => {
      const response = await fetch(
        `${summary.url}/api/capstan/entities/component/default/${name}/policy/summary`,
        { headers: { authorization: `Bearer ${summary.token}` } },
      );
      expect(await response.json()).toMatchObject({ status });
    }),
  );

  it('has a canary and a blue-green that wait for their owners', async () => {
    async function inProduction(name) {
      const response = await fetch(
        `${summary.url}/api/capstan/entities/component/default/${name}/deployments`,
        { headers: { authorization: `Bearer ${summary.token}` } },
      );
      const { placements } = await response.json();
      return placements.find(it => it.cluster === 'production' && it.rollout)
        .rollout;
    }
    const waiting = {
      pause: { label: 'Waiting for promotion' },
      analysisRuns: [{ phase: 'Successful' }],
      actions: expect.arrayContaining(['promote']),
    };
    await eventually(async () => {
      expect(await inProduction('checkout')).toMatchObject({
        ...waiting,
        weight: { actual: 20 },
      });
      expect(await inProduction('storefront')).toMatchObject({
        ...waiting,
        strategy: 'blue-green',
      });
    });
  });

  it('has a component that Flux delivers and Flagger releases', () =>
    eventually(async () => {
      const response = await fetch(
        `${summary.url}/api/capstan/entities/component/default/returns/deployments`,
        { headers: { authorization: `Bearer ${summary.token}` } },
      );
      const { placements } = await response.json();
      const image = tag => [`registry.example.com/shop/returns:${tag}`];
      const delivery = {
        provider: 'flux',
        kind: 'HelmRelease',
        health: 'healthy',
        offers: [{ name: 'reconcile' }, { name: 'suspend' }],
      };
      const deployments = ['staging', 'production'].flatMap(cluster =>
        placements.filter(
          it => it.cluster === cluster && it.kind === 'Deployment',
        ),
      );
      expect(deployments).toMatchObject([
        {
          cluster: 'staging',
          health: 'healthy',
          versions: { serving: image('1.1.0') },
          rollout: { provider: 'flagger', phase: 'Succeeded' },
          delivery,
        },
        {
          cluster: 'production',
          health: 'paused',
          versions: {
            serving: image('1.0.0'),
            next: { images: image('1.1.0') },
          },
          rollout: { phase: 'WaitingPromotion', actions: [] },
          urls: [
            { url: expect.stringMatching('https://returns.shop.example.com') },
          ],
          delivery,
        },
      ]);
    }));

  it('has a broken release behind pods that serve, and a crash loop', () =>
    eventually(async () => {
      async function read(name, route) {
        const response = await fetch(
          `${summary.url}/api/capstan/entities/component/default/${name}/${route}`,
          { headers: { authorization: `Bearer ${summary.token}` } },
        );
        return response.json();
      }
      const failing = async name =>
        (await read(name, 'deployments')).placements.filter(
          it => it.diagnoses?.length,
        );
      const [payments] = await failing('payments');
      expect(payments).toMatchObject({
        cluster: 'production',
        replicas: { ready: 2 },
        diagnoses: [{ cause: 'image-pull', pods: 1 }],
        urls: [{ url: expect.stringMatching('https://pay.shop.example.com') }],
        autoscaler: { min: 2, max: 6 },
      });
      const { current, previous } = payments.change;
      const commits = [previous, current, payments.delivery].map(
        it => it.sources[0].revision,
      );
      expect(new Set(commits).size).toBe(3);
      expect(await failing('rewards')).toMatchObject([
        { name: 'rewards-worker', diagnoses: [{ cause: 'crash-loop' }] },
      ]);
    }));

  it.each([
    ['cart', 'checkout', 'apps/production/checkout/cart.yaml'],
    [
      'wishlist',
      'storefront',
      'services/wishlist/production/kustomization.yaml',
    ],
    ['invoices', 'checkout', 'flux/apps/production/invoices/release.yaml'],
  ])('lets the owners of %s promote it', (name, team, path) =>
    eventually(async () => {
      const backstage = backstageClient(summary.url, summary.token);
      const token = await backstage.signIn(`${team}-developer`);
      const response = await backstage.fetch(
        `/api/capstan/entities/component/default/${name}/promotions?dryRun=true`,
        {
          token,
          method: 'POST',
          body: JSON.stringify({ from: 'staging', to: 'production' }),
        },
      );
      const { refusal, error, edit, gates } = await response.json();
      expect(refusal ?? error).toBeUndefined();
      expect(edit.files).toMatchObject([{ path }]);
      expect(gates.filter(it => it.blocks && it.state !== 'waiting')).toEqual(
        [],
      );
    }, PLAN_EVERY_MS),
  );

  it('knows from its made-up history how far production is behind', () =>
    eventually(async () => {
      const backstage = backstageClient(summary.url, summary.token);
      const { items } = await backstage.request(
        '/api/capstan/environments/matrix?search=invoices',
      );
      expect(items[0].cells[1].lag).toMatchObject({
        state: 'behind',
        releases: expect.any(Number),
      });
    }));

  it('has an OLM operator and a plain one, which differ between the clusters, and packages', () =>
    eventually(async () => {
      const response = await fetch(`${summary.url}/api/capstan/operators`, {
        headers: { authorization: `Bearer ${summary.token}` },
      });
      const { items } = await response.json();
      const concerns = id =>
        items.find(it => it.id === id).concerns.map(it => it.type);
      expect(concerns('provider-cloud')).toEqual([]);
      expect(concerns('provider-dns')).toEqual(['degraded']);
      expect(concerns('cert-keeper')).toEqual(['version-drift']);
      expect(concerns('stream-operator').sort()).toEqual([
        'api-drift',
        'deprecated-served',
        'instances-not-ready',
        'pending-upgrade',
        'unmigrated-storage',
        'version-drift',
      ]);
    }));

  it("serves the shop's microfrontends, under a hostname that is not the portal's", async () => {
    const { shellUrl } = summary;
    expect(shellUrl).toMatch(/^http:\/\/localhost:\d+$/);
    await eventually(async () => {
      const area = await fetch(
        `${shellUrl}/polyfea/context-area/header?path=./`,
      );
      const { microfrontends } = await area.json();
      expect(Object.keys(microfrontends)).toEqual(['shop-frame', 'shop-cart']);
      const module = new URL(microfrontends['shop-cart'].module, shellUrl);
      expect(await (await fetch(module)).text()).toContain('cart-badge');
      expect(await kubectl('-n', 'checkout', 'get', 'microfrontends')).toMatch(
        /shop-cart .*Ready/,
      );
    });
    const refused = await fetch(shellUrl.replace('localhost', '127.0.0.1'));
    expect(refused.status).toBe(421);
  });

  it('turns a filled-in form into a Deployment and a component', async () => {
    await eventually(async () => {
      expect(await entities('kind=template')).toHaveLength(3);
    });
    const response = await fetch(`${summary.url}/api/capstan/v1/apply`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${summary.token}`,
        'content-type': 'application/json',
      },
      body: JSON.stringify({
        target: 'webservice',
        name: 'gift-cards',
        team: 'team-checkout',
        image: 'example.com/gift-cards:1',
      }),
    });
    expect(await response.json()).toMatchObject({ commit: expect.any(String) });

    await waitFor(
      async () => {
        expect(await entities('metadata.name=gift-cards')).toMatchObject([
          { spec: { owner: expect.stringContaining('team-checkout') } },
        ]);
      },
      { timeoutMs: 150_000, intervalMs: 300 },
    );
    const replicas = '-o=jsonpath={.spec.replicas}';
    expect(
      await kubectl('-n', 'web-services', 'get', 'deploy/gift-cards', replicas),
    ).toBe('3');
  });

  const infrastructureOf = (ref: string) =>
    backstageClient(summary.url, summary.token).request(
      `/api/capstan/entities/${ref.replace(':', '/default/')}/infrastructure`,
    );

  it('has a database that has failed for hours, under a component that runs', () =>
    eventually(async () => {
      const { trees } = await infrastructureOf('component:invoices');
      const dependency = 'resource:default/invoices-db';
      const cause = {
        object: { kind: 'Bucket' },
        message: expect.stringContaining('access denied'),
      };
      expect(trees).toMatchObject([
        { dependency, cluster: 'production', causes: [cause] },
        { dependency, cluster: 'staging', health: 'healthy' },
      ]);
      const failingMs = Date.now() - Date.parse(trees[0].causes[0].since);
      expect(Math.floor(failingMs / 3_600_000)).toBe(3);
    }));

  it('has a component that kro has made', () =>
    eventually(async () => {
      const { trees } = await infrastructureOf('component:help-centre');
      expect(trees).toMatchObject([{ provider: 'kro', health: 'healthy' }]);
      expect(trees[0].children.map(it => it.kind).sort()).toEqual([
        'Deployment',
        'Service',
      ]);
    }));

  it('turns an ordered database into a Resource that is ready', async () => {
    const backstage = backstageClient(summary.url, summary.token);
    const token = await backstage.signIn('checkout-developer');
    const order = async (spec: object) => {
      const body = JSON.stringify({
        target: 'database',
        name: 'coupons-db',
        owner: 'team-checkout',
        spec,
      });
      const init = { token, method: 'POST', body };
      return (await backstage.fetch('/api/capstan/v1/apply', init)).json();
    };
    expect(
      JSON.stringify(await order({ size: 'small', storageGb: 500 })),
    ).toContain('A small database holds at most 100 GB');
    expect(await order({ size: 'small' })).toMatchObject({
      commit: expect.any(String),
    });
    await eventually(async () => {
      const { trees } = await infrastructureOf('resource:coupons-db');
      expect(trees).toMatchObject([{ health: 'healthy', hasSecrets: true }]);
    }, 500);
  });

  it('refuses a port or a folder that is in use', async () => {
    expect(
      runToEnd('demo', ['--port', `${port}`, '--dir', 'other']).stderr,
    ).toContain(`Cannot use port ${port}: it is in use`);
    expect(
      runToEnd('demo', ['--port', `${await freePort()}`, '--dir', 'data'])
        .stderr,
    ).toContain(`Another demo (process ${child.pid})`);
    expect(existsSync(summaryPath)).toBe(true);
  });

  it('completes rollouts and jobs, but not with a broken image', async () => {
    const timeout = '--timeout=60s';
    await kubectl(
      '-n',
      'discovery',
      'wait',
      'deploy/recommendations',
      '--for=condition=Available=false',
      timeout,
    );
    await kubectl(
      '-n',
      'discovery',
      'set',
      'image',
      'deploy/recommendations',
      '*=example.com/mended:1',
    );
    await kubectl('-n', 'platform', 'rollout', 'restart', 'ds/log-agent');
    await kubectl(
      '-n',
      'discovery',
      'create',
      'job',
      'now',
      '--from=cronjob/search-indexer',
    );

    for (const [namespace, workload] of [
      ['discovery', 'deploy/recommendations'],
      ['platform', 'ds/log-agent'],
      ['checkout', 'sts/orders-db'],
    ]) {
      expect(
        await kubectl('-n', namespace, 'rollout', 'status', workload, timeout),
      ).toMatch(/successfully rolled out|roll out complete/);
    }
    await kubectl(
      '-n',
      'discovery',
      'wait',
      'job/now',
      '--for=condition=Complete',
      timeout,
    );
  });

  it('outlives an API server, and stops everything on SIGTERM', async () => {
    const [staging, production] = summary.clusters;
    const before = await sampleEntities('component');
    process.kill(production.pid, 'SIGKILL');
    await waitFor(() => !isRunning(production.pid));
    expect(await sampleEntities('component')).toHaveLength(before.length);

    child.kill('SIGTERM');
    expect(await once(child, 'exit')).toEqual([0, null]);
    expect(isRunning(staging.pid)).toBe(false);
    expect(await portProblem(port)).toBeUndefined();
    expect(existsSync(summaryPath)).toBe(false);
  });

  it('resumes where it stopped, and leaves nothing running even when killed', async () => {
    await start();
    expect(
      await kubectl(
        '-n',
        'discovery',
        'get',
        'deploy/recommendations',
        '-o',
        'wide',
      ),
    ).toContain('example.com/mended:1');

    child.kill('SIGKILL');
    await eventually(async () => {
      expect(summary.clusters.filter(it => isRunning(it.pid))).toEqual([]);
      expect(await portProblem(port)).toBeUndefined();
    });
  });
});
