import { waitFor } from '@capstan-gitops/devcluster';
import { catalogStack } from '../catalog/__testUtils__/catalogStack';
import { namespace, workload } from '../catalog/__testUtils__/manifests';
import { freshStandIns } from '../routes/__testUtils__/standIns';
import {
  applyCheckout,
  checkoutObjects,
  COMMIT,
  EXAMPLE_MODULE,
  installExampleTools,
} from './__testUtils__/exampleTools';

const objects = checkoutObjects('shop', 'retail');
const { bundle, canary } = objects;
const ENTITY = '/api/capstan/entities/component/default/checkout';
const BUNDLE = 'deliveries/production/shop/storefront';
const CANARY = 'rollouts/production/shop/checkout-release';

const stack = catalogStack({
  on: freshStandIns,
  clusters: ['production'],
  async prepare() {
    const { production } = stack.clusters;
    await installExampleTools(production);
    await production.admin.apply(namespace('shop'));
    await applyCheckout(production, objects);
    const pods = { replicas: 3, readyReplicas: 3, updatedReplicas: 3 };
    await production.admin.patch(
      objects.primary,
      { status: { observedGeneration: 1, ...pods } },
      { subresource: 'status' },
    );
  },
  config: () => ({
    host: {
      ownersOnly: true,
      modules: [
        EXAMPLE_MODULE,
        require.resolve('./__testUtils__/faultyModule'),
      ],
    },
    capstan: {
      rollouts: {
        actions: { enabled: true, allowDelivery: ['shipper/suspend'] },
      },
    },
  }),
});

const admin = () => stack.clusters.production.admin;
const versionOf = async object =>
  (await admin().get(object)).metadata.resourceVersion;

async function tokenOf(team) {
  await stack.eventually(`user:default/${team}-dev`, {
    relations: [{ type: 'memberOf' }],
  });
  return stack.backstage.signIn(`${team}-dev`);
}

/** Waits until the component's placements, by name, match. */
function expectPlacements(expected) {
  return waitFor(async () => {
    const answer = await stack.deployments('checkout');
    const found = Object.fromEntries(
      answer.placements.map(it => [it.name, it]),
    );
    expect(found).toMatchObject(expected);
    return found;
  });
}

const settled = () =>
  expectPlacements({
    checkout: { rollout: {}, delivery: {} },
    receipts: { delivery: {} },
  });

async function act(team, path, body) {
  const response = await stack.backstage.fetch(`${ENTITY}/${path}`, {
    method: 'POST',
    token: await tokenOf(team),
    body: JSON.stringify(body),
  });
  return [response.status, (await response.json()).error?.message];
}

describe('a steered Deployment', () => {
  it('shows its Canary, its Bundle and what its primary runs, and the primary is not listed', async () => {
    const found = await expectPlacements({
      checkout: {
        health: 'paused',
        replicas: { desired: 3 },
        versions: {
          serving: ['checkout:1.0'],
          next: { images: ['checkout:2.0'] },
        },
        rollout: {
          provider: 'stepper',
          kind: 'Canary',
          name: 'checkout-release',
          steps: [],
          actions: ['promote'],
        },
        delivery: {
          provider: 'shipper',
          kind: 'Bundle',
          name: 'storefront',
          namespace: 'shop',
          cluster: 'production',
          health: 'healthy',
          sources: [{ revision: COMMIT }],
          offers: [{ name: 'suspend' }],
        },
      },
      receipts: {
        kind: 'Worker',
        health: 'healthy',
        message: 'Running',
        images: ['receipts:1.0'],
        delivery: { name: 'storefront' },
      },
    });
    expect(Object.keys(found)).toEqual(['checkout', 'receipts']);

    const { items, facets } = await stack.json('/api/capstan/environments');
    expect(items).toMatchObject([
      {
        name: 'checkout',
        rollout: { provider: 'stepper' },
        delivery: { provider: 'shipper' },
      },
      { name: 'receipts' },
    ]);
    expect(facets.phases.map(({ value }) => value)).toEqual([
      'paused',
      'healthy',
    ]);
  });

  it('is plain again, beside its primary, once the Canary is deleted and has let go of it', async () => {
    await settled();
    await admin().delete(canary);
    await admin().patch(objects.primary, {
      metadata: { ownerReferences: null },
    });
    const found = await expectPlacements({
      'checkout-primary': { gaps: [{ part: 'shipper', state: 'unmatched' }] },
    });
    expect(found.checkout.rollout).toBeUndefined();
  });

  it('has its owner notified when the Canary waits, and when it fails', async () => {
    const token = await tokenOf('retail');
    const expectTitles = (...titles) =>
      waitFor(async () => {
        const { notifications } = await stack.json('/api/notifications', {
          token,
        });
        expect(notifications.map(it => it.payload.title).sort()).toEqual(
          titles,
        );
      });
    const waits = 'checkout is waiting for you in production';
    await expectTitles(waits);
    await admin().patch(canary, { status: { phase: 'Failed' } });
    await expectTitles('checkout is degraded in production');
  });

  it('has gaps while its providers may not read their kinds', async () => {
    await admin().delete({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRoleBinding',
      metadata: { name: 'capstan-example' },
    });
    await stack.backstage.restart();
    await expectPlacements({
      checkout: {
        gaps: [
          { part: 'shipper', title: 'Shipper', state: 'forbidden' },
          { part: 'stepper', title: 'Stepper', state: 'forbidden' },
        ],
      },
    });
  });
});

describe("a provider's action", () => {
  it('changes the object once, for its owner, at the version that was shown', async () => {
    const { checkout } = await settled();
    const body = { resourceVersion: checkout.delivery.resourceVersion };
    const suspend = team => act(team, `${BUNDLE}/suspend`, body);
    expect((await suspend('payments'))[0]).toBe(403);
    expect((await admin().get(bundle)).spec.suspend).toBeUndefined();
    expect(await suspend('retail')).toEqual([200, undefined]);
    expect(await suspend('retail')).toEqual([
      409,
      expect.stringContaining('has changed'),
    ]);
    await expectPlacements({
      receipts: { delivery: { health: 'paused', offers: [] } },
    });
    expect(stack.backstage.logs()).toContain('delivery-action');
  });

  it('is refused unless it is allowed, is on offer and names an object of the entity', async () => {
    await admin().patch(canary, { status: { phase: 'Succeeded' } });
    await expectPlacements({
      checkout: { health: 'healthy', rollout: {}, delivery: {} },
    });
    const ofBundle = { resourceVersion: await versionOf(bundle) };
    const ofCanary = { resourceVersion: await versionOf(canary) };
    for (const [path, body, status, words] of [
      [`${BUNDLE}/resume`, ofBundle, 403, 'allowDelivery'],
      [`${BUNDLE}2/suspend`, ofBundle, 404, 'has no delivery'],
      [
        `${BUNDLE}/suspend`,
        { ...ofBundle, kind: 'Other' },
        404,
        'has no delivery',
      ],
      [`${CANARY}/abort`, ofCanary, 403, 'Stepper has no action abort'],
      [`${CANARY}/promote`, ofCanary, 409, 'does not apply'],
    ])
      expect([path, ...(await act('retail', path, body))]).toEqual([
        path,
        status,
        expect.stringContaining(words),
      ]);
    expect(await versionOf(bundle)).toBe(ofBundle.resourceVersion);
    expect(await versionOf(canary)).toBe(ofCanary.resourceVersion);
  });
});

it('a provider that throws leaves a gap in its own part, and nothing else', async () => {
  const faults = ['delivery', 'status', 'read', 'available', 'workloadOf'];
  const names = faults.map(it => it.toLowerCase());
  await admin().apply(
    faults.map((fault, at) =>
      workload(
        `shop/${names[at]}`,
        { component: 'checkout', owner: 'retail' },
        {
          labels: {
            'example.com/throws-in': fault,
            'example.com/bundle': 'storefront',
          },
        },
      ),
    ),
  );
  const inventory = ['checkout', ...names].map(name => `Deployment/${name}`);
  await admin().patch(bundle, { status: { inventory } });

  const failed = part => ({
    delivery: { provider: 'shipper' },
    gaps: [{ part, state: 'failed' }],
  });
  const found = await expectPlacements({
    checkout: { rollout: { provider: 'stepper' } },
    delivery: { ...failed('faulty-delivery'), rollout: {} },
    status: failed('faulty-rollout'),
    read: failed('faulty-rollout'),
    available: { ...failed('faulty-rollout'), rollout: { actions: [] } },
    workloadof: { delivery: {} },
  });
  expect(found.checkout.gaps).toBeUndefined();
  expect(JSON.stringify(found)).not.toContain('is broken');
  expect(stack.backstage.logs()).toContain(
    "The provider faulty-delivery failed: Error: The stand-in's delivery is broken",
  );
  expect((await stack.json('/api/capstan/environments')).total).toBe(7);
});
