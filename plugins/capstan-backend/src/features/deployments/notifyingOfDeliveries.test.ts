import { objectKey, stoppagesOf } from '@capstan-gitops/core';
import { configOf } from './__testUtils__/standIns';
import { DeliveryNotifier } from './notifications/DeliveryNotifier';
import { Sender } from './notifications/Sender';
import { SentNotifications } from './notifications/SentNotifications';

const object = {
  cluster: 'prod',
  namespace: 'shop',
  kind: 'Deployment',
  name: 'cart',
};
const application = {
  cluster: 'prod',
  namespace: 'argocd',
  kind: 'Application',
  name: 'shop',
};
const diagnosis = { title: 'Change was denied', message: 'No <root>' };
const SYNCED = {
  delivery: { health: 'healthy', sync: 'synced' },
  diagnosis: undefined,
  given: undefined,
};
const FAILED = {
  delivery: { health: 'healthy', sync: 'out-of-sync' },
  diagnosis,
};
const RETRYING = {
  delivery: { health: 'healthy', sync: 'syncing' },
  diagnosis: undefined,
};
const UNFETCHED = {
  given: [{ cause: application, isSource: true, reason: 'Timeout' }],
};
const [STOPS, RESUMES] = [
  'cart has a failed delivery in prod',
  'cart can be delivered again in prod',
];

let world;
let notifier: DeliveryNotifier;
let onChange: (keys: string[]) => void;
const table = new Map();
const send = jest.fn();
const titles = () => send.mock.calls.map(([{ payload }]) => payload.title);

/** Also stands for a restart, or a takeover. */
async function start() {
  await notifier?.stop();
  const query = () => ({
    select: async () => [...table.values()],
    insert: row => ({
      onConflict: () => ({ merge: () => table.set(row.key_hash, row) }),
    }),
    where: row => ({ delete: () => table.delete(row.key_hash) }),
  });
  const entities = [{ ref: 'component:default/cart', responsibleTeam: 'a' }];
  const rows = new Map([[objectKey(object), { object, entities }]]);
  const services = {
    config: configOf(),
    logger: console,
    notifications: { send },
    ownership: { read: async () => ({ rows }) },
    failures: { of: () => ({ diagnoses: world.pods }) },
    troubles: {
      of: () => ({
        stoppages: stoppagesOf(
          world.delivery && { ...application, ...world.delivery },
          world.diagnosis,
          world.given,
        ),
        isLive: world.isLive,
        keys: ['shop'],
      }),
      onChange(listener) {
        onChange = listener;
        return () => {};
      },
    },
    workloads: {
      namespaceSourceOf: () => undefined,
      graph: {
        onChange: () => () => {},
        workloads: () => [{ object }],
        workload: () => ({}),
        sourceOf: () => ({ state: 'live', listed: true }),
      },
    },
  };
  const sent = await SentNotifications.load(query, {
    transaction: work => work(query),
  });
  notifier = new DeliveryNotifier(services, sent, new Sender(services));
}

async function be(changes: object, seconds: number) {
  Object.assign(world, changes);
  onChange(['shop']);
  await jest.advanceTimersByTimeAsync(seconds * 1000);
}

beforeEach(() => {
  jest.useFakeTimers();
  world = { ...SYNCED, isLive: true, pods: [] };
  table.clear();
  send.mockClear();
  return start();
});
afterEach(async () => {
  await notifier.stop();
  jest.useRealTimers();
});

it('tells of a failed sync once, through retries and a restart, and then of its end', async () => {
  for (let tries = 0; tries < 10; tries++) {
    await be(FAILED, 10);
    await be(RETRYING, 10);
  }
  expect(send.mock.calls[0][0].payload.description).toBe(
    'Application argocd/shop in prod fails. That concerns Deployment shop/cart in prod: Change was denied. No (root)',
  );
  await start();
  await be(RETRYING, 600);
  await be(FAILED, 600);
  expect(titles()).toEqual([STOPS]);
  await be(SYNCED, 600);
  expect(titles()).toEqual([STOPS, RESUMES]);
  expect(new Set(send.mock.calls.map(([it]) => it.payload.scope)).size).toBe(1);
  expect(table.size).toBe(0);
});

it.each([
  ['a sync', FAILED, 20, 40],
  ['a source', UNFETCHED, 100, 130],
])('passes over %s that fails only briefly', async (_, state, brief, long) => {
  await be(state, brief);
  await be(SYNCED, 600);
  expect(titles()).toEqual([]);
  await be(state, long);
  expect(titles()).toEqual([STOPS]);
});

it('neither begins nor ends on what cannot be read', async () => {
  await be({ ...FAILED, isLive: false }, 600);
  expect(titles()).toEqual([]);
  await be({ isLive: true }, 10);
  await be({ delivery: undefined, diagnosis: undefined, isLive: false }, 0);
  await start();
  await be({}, 600);
  expect(titles()).toEqual([STOPS]);
});

it("leaves failing pods to the workload's own notification", async () => {
  await be({ ...FAILED, pods: [{}] }, 600);
  expect(titles()).toEqual([]);
  await be({ pods: [] }, 10);
  expect(titles()).toEqual([STOPS]);
});
