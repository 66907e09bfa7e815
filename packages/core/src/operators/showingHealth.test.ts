import {
  clusterOf,
  crd,
  grant,
  hook,
  object,
  running,
} from './__testUtils__/cluster';
import { leaderOf, leaseReadingOf } from './health/activity';
import { instanceStatusOf } from './health/conditions';
import { installedPackages, installPartsOf } from './health/install';
import { preferredVersion } from './kinds/crds';

const NOW = Date.parse('2030-01-01T00:00:00Z');
const widgets = crd('widgets.acme.io', 'Widget');

describe('a leader', () => {
  const lease = (holderIdentity: string, age: number) =>
    leaseReadingOf(
      object('Lease', `a/l${age}`, {
        spec: {
          holderIdentity,
          renewTime: new Date(NOW - age * 1000).toISOString(),
          leaseDurationSeconds: 15,
        },
      }),
      NOW,
    );
  const long = 'a'.repeat(50);

  it.each([
    ['op', 'op-6d4cf56db6-x7k2p_0b1c', 'op-6d4cf56db6-x7k2p'],
    ['op', 'op-6d4cf56db6-x7k2p', 'op-6d4cf56db6-x7k2p'],
    [
      'op',
      'op-6d4cf56db6-x7k2p-external-cert-manager-controller',
      'op-6d4cf56db6-x7k2p',
    ],
    ['op', 'op-cainjector-6d4cf56db6-x7k2p_0b1c', undefined],
    [long, `${long}-6d4cf56x7k2p_0b1c`, `${long}-6d4cf56x7k2p`],
  ])('of %s is found in %s', (name, holder, pod) => {
    const manager = { kind: 'Deployment', namespace: 'a', name };
    expect(leaderOf(manager, [lease(holder, 1)]).pod).toBe(pod);
  });

  it('is stale only when no lease is in use', () => {
    const manager = { kind: 'StatefulSet', namespace: 'a', name: 'op' };
    const [old, fresh] = [lease('op-0_x', 16), lease('op-1_x', 14)];
    expect(leaderOf(manager, [old]).state).toBe('stale');
    expect(leaderOf(manager, [old, fresh])).toMatchObject({
      state: 'held',
      pod: 'op-1',
    });
  });
});

describe('a package', () => {
  const release = (version: string, phase: string) =>
    object('ClusterServiceVersion', `a/w.v${version}`, {
      spec: {
        version,
        customresourcedefinitions: { owned: [{ name: 'widgets.acme.io' }] },
      },
      status: { phase },
    });
  const packagesIn = (...objects) => {
    const { offers, evidence } = clusterOf(objects);
    return installedPackages(offers, evidence);
  };

  it('counts once while two releases coexist, and shows the one that runs', () => {
    expect(
      packagesIn(
        widgets,
        release('1.0.0', 'Replacing'),
        release('2.0.0', 'Failed'),
      ),
    ).toMatchObject([
      { version: '1.0.0', pendingUpgrade: { to: 'w.v2.0.0', failed: true } },
    ]);
  });

  it.each([
    ['Succeeded', undefined],
    ['Blocked', { needsApproval: false, failed: true }],
  ])(
    'of OLM v1 that is Progressing for the reason %s',
    (reason, pendingUpgrade) => {
      const labels = {
        'olm.operatorframework.io/owner-kind': 'ClusterExtension',
        'olm.operatorframework.io/owner-name': 'w',
      };
      const status = {
        install: { bundle: { version: '1.0.0' } },
        conditions: [
          { type: 'Installed', status: 'True' },
          { type: 'Progressing', status: 'True', reason },
        ],
      };
      expect(
        packagesIn(
          crd('widgets.acme.io', 'Widget', {}, { labels }),
          object('ClusterExtension', 'w', { status }),
        ),
      ).toMatchObject([
        {
          method: 'olm-v1',
          version: '1.0.0',
          health: 'healthy',
          pendingUpgrade,
        },
      ]);
    },
  );
});

it.each([
  ['2029-12-31T00:00:00Z', true, 'expired', 'no'],
  ['2030-01-20T00:00:00Z', true, 'expiring', 'no'],
  ['2031-01-01T00:00:00Z', false, 'valid', 'unknown'],
])(
  'judges a webhook whose CA ends on %s',
  (caBundle, isKnown, state, served) => {
    const { offers, evidence } = clusterOf([
      widgets,
      running('a/op'),
      grant('a/op', { apiGroups: ['acme.io'], resources: ['widgets/status'] }),
      running('a/op-webhook'),
      hook('a/op-webhook', ['acme.io'], { caBundle }),
    ]);
    const context = {
      evidence,
      knows: () => isKnown,
      expiryOf: it => it,
      now: NOW,
    };
    expect(installPartsOf(offers, context)).toMatchObject({
      webhooks: [{ ca: { state }, served }],
      managers: [
        { name: 'op-webhook', reconciles: [] },
        { name: 'op', reconciles: ['widgets.acme.io'] },
      ],
    });
  },
);

it('tells good conditions from bad, and old from new', () => {
  const { conditions } = instanceStatusOf({
    metadata: { generation: 2 },
    status: {
      conditions: [
        { type: 'Ready', status: 'True', observedGeneration: 1 },
        { type: 'NotReady', status: 'True', message: 'amqp://u:p@mq is down' },
        { type: 'Issuing', status: 'True' },
      ],
    },
  });
  expect(conditions).toMatchObject([
    { tone: 'good', outdated: true },
    { tone: 'bad', outdated: undefined, message: 'amqp://mq is down' },
    { tone: 'neutral' },
  ]);
});

it('prefers the newest stable version that is served and not deprecated', () => {
  const versions = ['v2beta1', 'v1', 'v10alpha1', 'v2', 'v3', 'v4'].map(
    name => ({
      name,
      served: name !== 'v4',
      deprecated: name === 'v3',
    }),
  );
  expect(preferredVersion(versions)).toBe('v2');
});
