import {
  FLAGGER_KINDS,
  installStandInCrds,
  waitFor,
} from '@capstan-gitops/devcluster';
import { placementsOf } from '../catalog/__testUtils__/catalogStack';
import {
  catalogInfo,
  entity,
  namespace,
  workload,
} from '../catalog/__testUtils__/manifests';
import { crd } from '../operators/__testUtils__/manifests';
import {
  openCrd,
  refTo,
  reportOn,
  result,
} from '../policy/__testUtils__/manifests';
import { rolloutStack } from '../rollouts/__testUtils__/rolloutStack';
import {
  nextSecond,
  SteeredService,
} from '../rollouts/__testUtils__/SteeredService';
import { standIns } from './__testUtils__/standIns';
import { inMemorySqlite } from './__testUtils__/testBackend';

const SELECTOR = 'backstage.io/kubernetes-label-selector';
const OPTIONS = {
  capstan: {
    logs: { enabled: true },
    workloads: { adoption: { enabled: true, includedNamespaces: ['wild'] } },
  },
};

const knex = inMemorySqlite();
const stack = rolloutStack(
  {
    ...standIns,
    startBackend: ({ config, ...rest }) =>
      standIns.startBackend({
        ...rest,
        config: [...config, OPTIONS],
        databases: { capstan: knex },
      }),
  },
  { allowWorkload: ['restart'] },
);
const admin = () => stack.clusters.production.admin;

// Flagger comes after the backend has started.
beforeAll(async () => {
  const { production } = stack.clusters;
  await production.capstanToken({ optIn: ['logs'] });
  await installStandInCrds(production, FLAGGER_KINDS);
  await production.admin.apply([
    namespace('wild', { owner: 'retail' }),
    openCrd(
      'wgpolicyk8s.io/v1alpha2',
      'PolicyReport',
      'policyreports',
      'Namespaced',
    ),
  ]);
});

const pathOf = name => `/api/capstan/entities/component/default/${name}`;
const get = async (path, who = 'retail') => (await stack.ask(who, path)).body;
const eventually = (read, expected) =>
  waitFor(async () => {
    const answer = await read();
    expect(answer).toMatchObject(expected);
    return answer;
  });

/** Waits until a component's only placement with pods matches. */
const expectPlacement = async (name, expected) => {
  const read = async () =>
    (await get(`${pathOf(name)}/deployments`)).placements?.filter(
      it => it.kind !== 'Service',
    );
  return (await eventually(read, [{ name, ...expected }]))[0];
};
const listed = async (search, who = 'retail') =>
  (await get(`/api/capstan/environments?search=${search}`, who)).items;

async function steered(
  name,
  space = 'shop',
  keys: object = { component: name },
) {
  const service = new SteeredService(admin(), `${space}/${name}`, keys);
  await service.start();
  await expectPlacement(name, {
    health: 'healthy',
    rollout: { provider: 'flagger' },
  });
  return service;
}

/** Waits until the catalog has taken up all that happened before. */
async function catalogSettles(name) {
  await admin().apply(workload(`wild/${name}`, { component: name }));
  await stack.eventually(name);
}

const has = async name => {
  const path = `/api/catalog/entities/by-name/component/default/${name}`;
  const { status } = await stack.ask('admin', path);
  expect([200, 404]).toContain(status);
  return status === 200;
};

/** No kubelet serves logs here. A pod that passes every check gets as far as having no previous one. */
const IS_FOUND = /has not restarted/;
const logOf = async (who, path, pod) =>
  (await get(`${path}/${pod}/log?previous=true`, who)).error.message;

const expectOutcomes = (name, ...expected) =>
  eventually(async () => {
    const rows = await knex('capstan_versions')
      .whereLike('object', `%"name":"${name}"%`)
      .orderBy('sequence');
    return rows.map(it => it.outcome);
  }, expected);

describe('a target and its primary', () => {
  it('are one healthy placement and one row, with what the primary runs and no restart', async () => {
    const service = await steered('basket');
    const served = {
      health: 'healthy',
      replicas: { ready: 1, desired: 1 },
      versions: { serving: ['app:1'] },
    };
    const placement = await expectPlacement('basket', {
      ...served,
      primary: { name: 'basket-primary' },
      diagnoses: [],
    });
    expect([placement.gaps, placement.actions]).toEqual([undefined, undefined]);
    await eventually(() => listed('basket'), [{ name: 'basket', ...served }]);

    await service.release('app:2');
    await service.rollBack();
    const failed = {
      health: 'degraded',
      message: expect.stringContaining('2 failed checks'),
      versions: {
        serving: ['app:1'],
        next: { images: ['app:2'], state: 'failed' },
      },
    };
    await expectPlacement('basket', failed);
    await eventually(() => listed('basket&phase=degraded'), [failed]);
  });

  it('have pages and the list signalled when only the primary, or an Event, changes', async () => {
    const service = await steered('signals');
    await service.release('app:2');
    await expectPlacement('signals', { health: 'progressing' });
    await listed('signals');
    const channels = [
      'capstan:entity:component:default/signals',
      'capstan:rollouts',
    ];
    const socket = await stack.listen('retail', channels);
    async function expectSignals(change) {
      // A signal that is on its way would count.
      await waitFor(async () => {
        const before = socket.received.length;
        await nextSecond();
        await nextSecond();
        return socket.received.length === before;
      });
      socket.received.length = 0;
      await change();
      await waitFor(() => channels.every(it => socket.count(it) > 0));
    }
    try {
      await expectSignals(() =>
        admin().patchStatus(service.primary, { readyReplicas: 2 }),
      );
      await expectSignals(() =>
        service.warn('Halt signals.shop advancement success rate 50% < 99%'),
      );
    } finally {
      socket.close();
    }
  });

  it("are diagnosed together, and the canary's empty Service is no failure", async () => {
    const service = await steered('orders');
    await service.release('app:2', { pod: 'starting' });
    await expectPlacement('orders', { health: 'progressing', diagnoses: [] });
    await service.run('target', { pod: 'failing' });
    await expectPlacement('orders', {
      health: 'degraded',
      versions: { serving: ['app:1'], next: { state: 'failed' } },
      diagnoses: [
        expect.not.objectContaining({ primary: true }),
        { cause: 'no-endpoints', symptom: true },
      ],
    });

    await service.run('target');
    await service.run('primary', { pod: 'failing' });
    const ofPrimary = { cause: 'image-pull', primary: true };
    await expectPlacement('orders', {
      health: 'degraded',
      versions: { next: { state: 'coming' } },
      diagnoses: [
        ofPrimary,
        { message: expect.stringContaining('Service orders can') },
        { message: expect.stringContaining('Service orders-primary can') },
      ],
    });
    await eventually(
      () => listed('orders&phase=degraded'),
      [{ name: 'orders', diagnosis: ofPrimary }],
    );
    const { body } = await stack.ask(
      'admin',
      '/api/capstan/.backstage/actions/v1/actions/capstan:diagnose/invoke',
      { entityRef: 'orders' },
    );
    expect(body.output).toMatchObject({
      checked: 1,
      failing: [{ name: 'orders' }],
    });
  });

  it('list the pods of both, whose logs only their team may read', async () => {
    const service = await steered('search');
    await service.release('app:2');
    await service.promote();
    await service.release('app:3');
    const [canary, primary] = ['search', 'search-primary'].map(
      it => service.pods[it].metadata.name,
    );
    const path = `${pathOf('search')}/pods/production/shop/search`;
    await waitFor(async () => {
      const { pods = [] } = await get(path);
      expect(
        Object.fromEntries(pods.map(it => [it.name, !!it.primary])),
      ).toEqual({ [canary]: false, [primary]: true });
    });
    expect(await logOf('retail', path, primary)).toMatch(IS_FOUND);
    expect(await logOf('retail', path, canary)).toMatch(IS_FOUND);
    expect(await logOf('payments', path, primary)).not.toMatch(IS_FOUND);
    expect(await logOf('retail', `${path}-primary`, primary)).toMatch(
      /has no workload named/,
    );
  });

  it("count each policy result once, on the entity's pages and the fleet's", async () => {
    const service = await steered('stock');
    await service.release('app:2');
    await service.promote();
    const [target, primary, apex] = await Promise.all(
      [
        service.target,
        service.primary,
        workload('shop/stock', {}, { kind: 'Service' }),
      ].map(it => admin().get(it)),
    );
    await admin().apply([
      reportOn(target, [result('limits')]),
      reportOn(primary, [result('limits'), result('replicas')]),
      reportOn(service.pods['stock-primary'], [result('root')]),
      reportOn(apex, [result('ports')]),
    ]);
    const policies = ['limits', 'ports', 'replicas', 'root'];
    await expectPlacement('stock', {
      policy: { counts: { results: { fail: 4 } } },
    });
    await eventually(() => get('/api/capstan/policy/results', 'admin'), {
      items: policies.map(policy => ({
        policy,
        entityRef: 'component:default/stock',
      })),
    });
    const { total } = await get('/api/capstan/policy/unattached', 'admin');
    expect(total).toBe(0);
  });

  it("have the primary's address and autoscaler, and not the canary's copies", async () => {
    await steered('front');
    const ingress = (name, service, host) => ({
      apiVersion: 'networking.k8s.io/v1',
      kind: 'Ingress',
      metadata: { name, namespace: 'shop' },
      spec: {
        rules: [
          {
            host,
            http: {
              paths: [
                {
                  path: '/',
                  pathType: 'Prefix',
                  backend: { service: { name: service, port: { number: 80 } } },
                },
              ],
            },
          },
        ],
      },
    });
    const autoscaler = name => ({
      apiVersion: 'autoscaling/v2',
      kind: 'HorizontalPodAutoscaler',
      metadata: { name, namespace: 'shop' },
      spec: {
        maxReplicas: 4,
        scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name },
      },
    });
    await admin().apply([
      ingress('front-canary', 'front-canary', 'front.example'),
      ingress('front', 'front', 'front.example'),
      ingress('preview', 'front-canary', 'preview.example'),
      autoscaler('front'),
      autoscaler('front-primary'),
    ]);
    await expectPlacement('front', {
      urls: [{ name: 'front' }, { name: 'preview' }],
      autoscaler: { name: 'front-primary' },
    });
  });

  it("have one change for each release, whose outcome is the Canary's", async () => {
    const service = await steered('prices');
    await nextSecond();
    await service.phase('Succeeded');
    await expectOutcomes('prices', 'succeeded');

    // The canary's pods run well, and the Canary still tells of the release before.
    await service.write('app:2');
    await expectOutcomes('prices', 'succeeded', 'progressing');
    await service.release('app:2');
    await expectPlacement('prices', { rollout: { phase: 'Progressing' } });
    await nextSecond();
    await expectOutcomes('prices', 'succeeded', 'progressing');
    await service.rollBack();
    await expectOutcomes('prices', 'succeeded', 'failed');

    await service.release('app:3');
    await service.release('app:4');
    await nextSecond();
    await service.promote();
    await expectOutcomes(
      'prices',
      'succeeded',
      'failed',
      'superseded',
      'succeeded',
    );
    await expectPlacement('prices', {
      change: {
        current: { images: ['app:4'] },
        lastGood: { images: ['app:1'] },
      },
    });
    await expectOutcomes('prices-primary');

    // A new ConfigMap starts a release of the same template.
    await service.release('app:4');
    await nextSecond();
    await service.rollBack();
    await expectPlacement('prices', { rollout: { phase: 'Failed' } });
    await service.write('app:5');
    await expectPlacement('prices', {
      change: { lastGood: { images: ['app:4'] } },
    });
  });

  it("have no change when only a DaemonSet's node selector stops or starts it", async () => {
    const service = new SteeredService(admin(), 'shop/agent');
    const daemonSet = (name, keys) =>
      workload(`shop/${name}`, keys, { kind: 'DaemonSet' });
    const target = daemonSet('agent', { component: 'agent' });
    const primary = daemonSet('agent-primary', {});
    service.canary.spec.targetRef.kind = 'DaemonSet';
    await service.create('canary');
    primary.metadata.ownerReferences = [refTo(service.canary)];
    await admin().apply(target);
    await expectOutcomes('agent', 'progressing');
    await admin().apply(primary);
    await expectPlacement('agent', { primary: { name: 'agent-primary' } });

    const write = spec =>
      admin().patch(target, { spec: { template: { spec } } });
    await write({ nodeSelector: { 'flagger.app/scale-to-zero': 'true' } });
    await write({ containers: [{ name: 'app', image: 'agent:2' }] });
    await write({ nodeSelector: null });
    await write({ containers: [{ name: 'app', image: 'agent:3' }] });
    await expectPlacement('agent', {
      change: { current: { images: ['agent:3'] } },
    });
    await expectOutcomes('agent', 'superseded', 'superseded', 'progressing');
  });

  it('have their owner told of a gate, a failed release, a recovery and an outage, and of nothing else', async () => {
    const told = (...expected) =>
      eventually(async () => {
        const { notifications } = await get('/api/notifications?search=mail');
        return notifications.map(it => it.payload).reverse();
      }, expected);
    const service = await steered('mail');
    await service.release('app:2', { pod: 'starting' });
    await service.run('target');
    await service.phase('WaitingPromotion');
    await told({ title: 'mail is waiting for you in production' });
    await nextSecond();
    await service.phase('WaitingPromotion', { failedChecks: 1 });
    await service.warn('Halt mail.shop advancement success rate 50% < 99%');
    await expectPlacement('mail', { rollout: { checks: { failures: [{}] } } });
    await service.rollBack();
    await told({
      title: 'mail is degraded in production',
      description: expect.stringMatching(
        /app:2.*2 failed checks.*50% is below 99%/,
      ),
      severity: 'high',
    });
    await service.release('app:3');
    await service.promote();
    const recovered = { title: 'mail has recovered in production' };
    await told(recovered);
    await service.run('primary', { pod: 'failing' });
    await told(recovered, {
      description: expect.stringMatching(/shop\/mail in .*No pod is ready/),
      severity: 'critical',
    });
  });

  it('are hidden together from other teams, also once the primary names no owner', async () => {
    const keys = { component: 'vault', owner: 'retail' };
    const service = await steered('vault', 'commons', keys);
    await service.release('app:2');
    await service.promote();
    await expectPlacement('vault', { versions: { serving: ['app:2'] } });
    const coverage = async who =>
      (
        await get('/api/capstan/coverage?search=vault-primary', who)
      ).items.filter(it => it.object.kind === 'Deployment');
    await eventually(
      () => coverage('retail'),
      [{ status: 'left-out', reason: 'part-of-another' }],
    );
    expect(await coverage('payments')).toEqual([]);
    expect(await listed('vault', 'payments')).toEqual([]);
    expect(await listed('vault', 'admin')).toMatchObject([{ name: 'vault' }]);
  });
});

it("a Canary neither swallows nor reveals another team's workload that has its primary's name", async () => {
  const theirs = new SteeredService(admin(), 'commons/cash-primary', {
    component: 'cash-desk',
    owner: 'payments',
  });
  await theirs.write('secret:1');
  const mine = new SteeredService(admin(), 'commons/cash', {
    component: 'cash',
    owner: 'retail',
  });
  await mine.start(['target', 'canary']);
  const placement = await expectPlacement('cash', {
    health: 'unknown',
    rollout: { phase: 'Initialized' },
  });
  expect(JSON.stringify(placement)).not.toContain('secret:1');
  const path = `${pathOf('cash')}/pods/production/commons/cash`;
  await eventually(() => get(path), { pods: [] });
  const pod = theirs.pods['cash-primary'].metadata.name;
  expect(await logOf('retail', path, pod)).toMatch(/has no pod/);
  await eventually(
    () => listed('cash', 'payments'),
    [{ name: 'cash-primary', entityRef: 'component:default/cash-desk' }],
  );
});

it('an operator is judged by its primary, and not by the target that is scaled to zero', async () => {
  const labels = { 'app.kubernetes.io/name': 'acme-operator' };
  const service = new SteeredService(admin(), 'commons/acme-operator');
  Object.assign(service.target.metadata.labels, labels);
  await admin().apply(crd('widgets.acme.io', 'Widget', { labels }));
  await service.start();
  const expectInstall = expected =>
    eventually(() => get('/api/capstan/operators/acme-operator', 'admin'), {
      installs: [expected],
    });
  await expectInstall({
    health: 'healthy',
    managers: [
      {
        name: 'acme-operator-primary',
        images: ['app:1'],
        reconciles: ['widgets.acme.io'],
      },
    ],
  });
  await service.run('primary', { pod: 'failing' });
  await expectInstall({ health: 'degraded' });
});

describe('in the catalog, a primary', () => {
  it('is no placement, has its pods found, and changes nothing by losing its annotations', async () => {
    const service = await steered('till');
    const before = await stack.eventually('till', {
      metadata: { annotations: { [SELECTOR]: 'app in (till,till-primary)' } },
    });
    expect(placementsOf(before)).toEqual(['production/shop/Deployment/till']);
    expect((await get(`${pathOf('till')}/deployments`)).problems).toEqual([]);
    await service.release('app:2');
    await service.promote();
    await catalogSettles('after-till');
    expect((await stack.get('till')).metadata).toEqual(before.metadata);
  });

  it('does not keep the component that its copied annotations name', async () => {
    const service = await steered('former');
    const annotations = { 'farm.io/component': 'latter' };
    await admin().patch(service.target, { metadata: { annotations } });
    await stack.eventually('latter');
    await waitFor(async () => !(await has('former')));
    await admin().delete(service.target);
    await waitFor(async () => !(await has('latter')));
    await eventually(() => listed('former'), [{ name: 'former-primary' }]);
  });

  it('is not adopted, even before its target, and its Services go with the target', async () => {
    const service = new SteeredService(admin(), 'wild/reviews');
    await service.create('canary');
    await service.create('primary');
    await catalogSettles('before-reviews');
    expect(await has('reviews-primary')).toBe(false);
    expect(await has('reviews')).toBe(false);

    await service.start(['target']);
    await stack.eventually('reviews', found =>
      expect(placementsOf(found)).toEqual([
        'production/wild/Deployment/reviews',
        'production/wild/Service/reviews',
        'production/wild/Service/reviews-canary',
        'production/wild/Service/reviews-primary',
      ]),
    );
    await service.release('app:2', { pod: 'starting' });
    await expectPlacement('reviews', { health: 'progressing' });
    const { placements } = await get(`${pathOf('reviews')}/deployments`);
    expect(placements.flatMap(it => it.diagnoses)).toEqual([]);
  });

  it.each(['legacy-primary', 'both,both-primary'])(
    'leads a selector for %s to its target',
    async values => {
      const [name] = values.split(/[-,]/);
      const annotations = { [SELECTOR]: `app in (${values})` };
      await stack.git.commit({
        [`${name}.yaml`]: catalogInfo(
          entity('Component', name, { owner: 'retail' }, { annotations }),
        ),
      });
      await stack.json('/api/catalog/locations', {
        method: 'POST',
        body: JSON.stringify({
          type: 'url',
          target: stack.git.fileUrl(`${name}.yaml`),
        }),
      });
      await steered(name, 'shop', {});
      await expectPlacement(name, {
        linkedBy: 'selector',
        replicas: { ready: 1 },
      });
    },
  );
});
