import { deliveryStatusOf } from './delivery';

it.each([
  ['Healthy', 'Synced', false, 'healthy', 'synced'],
  ['Progressing', 'OutOfSync', true, 'progressing', 'syncing'],
  ['Suspended', 'OutOfSync', false, 'paused', 'out-of-sync'],
  ['Degraded', 'Unknown', false, 'degraded', 'unknown'],
  ['Missing', 'OutOfSync', false, 'degraded', 'out-of-sync'],
  ['Sleeping', 'Drifting', false, 'unknown', 'unknown'],
])(
  'an Application that is %s and %s (syncing: %s) is %s and %s',
  (health, sync, syncing, ...expected) => {
    const status = deliveryStatusOf({ health, sync, syncing });
    expect([status.health, status.sync, status.phase]).toEqual([
      ...expected,
      health,
    ]);
  },
);
