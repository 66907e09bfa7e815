import {
  crd,
  grant,
  hook,
  installsOf,
  object,
  running,
} from './__testUtils__/cluster';
import { leaderOf, leaseReadingOf } from './health/activity';
import { instanceStatusOf } from './health/conditions';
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

it.each([
  ['2029-12-31T00:00:00Z', true, 'expired', 'no'],
  ['2030-01-20T00:00:00Z', true, 'expiring', 'no'],
  ['2031-01-01T00:00:00Z', false, 'valid', 'unknown'],
])(
  'judges a webhook whose CA ends on %s',
  (caBundle, isKnown, state, served) => {
    const objects = [
      widgets,
      running('a/op'),
      grant('a/op', { apiGroups: ['acme.io'], resources: ['widgets/status'] }),
      running('a/op-webhook'),
      hook('a/op-webhook', ['acme.io'], { caBundle }),
    ];
    const context = {
      knows: () => isKnown,
      expiryOf: it => it,
      now: NOW,
    };
    expect(installsOf(objects, context)[0]).toMatchObject({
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

it.each([
  [{ conditions: [{ type: 'Ready', status: 'False' }] }, true],
  [{ conditions: [{ type: 'FailoverReady', status: 'True' }] }, undefined],
  [{ conditions: [{ type: 'Warning', status: 'True' }] }, undefined],
  [{ phase: 'Failed' }, true],
  [{ state: 'error' }, true],
  [{ health: { status: 'Degraded' } }, true],
  [{ phase: 'Running' }, undefined],
])('finds an instance with %j not ready: %s', (status, notReady) => {
  expect(instanceStatusOf({ status }).notReady).toBe(notReady);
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
