import { objectKey, stoppagesOf } from '@capstan-gitops/core';
import { configOf } from './__testUtils__/standIns';
import { DeliveryNotifier } from './notifications/DeliveryNotifier';
import { Sender } from '../../notifications/Sender';
import { SentNotifications } from '../../notifications/SentNotifications';

const refTo = name => ({
  cluster: 'prod',
  namespace: 'shop',
  kind: 'Deployment',
  name,
});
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
const UNHEALTHY = { given: [{ cause: application, reason: 'Timeout' }] };
const [STOPS, RESUMES] = [
  'cart has a failed delivery in prod',
  'cart can be delivered again in prod',
];

let world;
let notifier: DeliveryNotifier;
let onChange: (keys: string[]) => void;
const table = new Map();
const send = jest.fn();
const reads = { workloads: 0, catalog: 0 };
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
  const objects = world.names.map(refTo);
  const rowOf = object => {
    const ref = `component:default/${object.name}`;
    return { object, entities: [{ ref, responsibleTeam: world.team }] };
  };
  const services = {
    config: configOf(),
    logger: console,
    notifications: { send },
    ownership: {
      async read() {
        reads.catalog++;
        return { rows: new Map(objects.map(it => [objectKey(it), rowOf(it)])) };
      },
    },
    failures: { of: ({ name }) => ({ diagnoses: world.pods[name] ?? [] }) },
    troubles: {
      of({ name }) {
        reads.workloads++;
        const state = { ...world, ...world.own[name] };
        const holder = world.own[name] ? { ...application, name } : application;
        const stoppages = stoppagesOf(
          state.delivery && { ...holder, ...state.delivery },
          state.diagnosis,
          state.given,
        );
        return { stoppages, isLive: world.isLive, keys: ['shop'] };
      },
      sources: () => [{ objects: world.applications }],
      onChange(listener) {
        onChange = listener;
        return () => {};
      },
    },
    workloads: {
      namespaceSourceOf: () => undefined,
      graph: {
        onChange: () => () => {},
        workloads: () => objects.map(object => ({ object })),
        targetOf: () => undefined,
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
  world = { ...SYNCED, isLive: true, applications: 1, team: 'a' };
  // A workload in `own` has an Application of its own, in that state.
  Object.assign(world, { names: ['cart'], own: {}, pods: {} });
  Object.assign(reads, { workloads: 0, catalog: 0 });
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

it("leaves a failed wait to the notification of any workload's failing pods", async () => {
  world.names = ['cart', 'worker'];
  await start();
  await be({ ...UNHEALTHY, pods: { worker: [{}] } }, 600);
  expect(titles()).toEqual([]);
  await be({ pods: {} }, 10);
  expect(titles()).toEqual([STOPS]);
});

it('tells that the fix for failing pods is not delivered', async () => {
  await be({ ...FAILED, pods: { cart: [{}] } }, 40);
  expect(titles()).toEqual([STOPS]);
});

it('tells the owner of the moment, and no former owner of a recovery that is none', async () => {
  await be(FAILED, 10);
  await be({ team: 'b' }, 60);
  await be({ team: 'c' }, 3600);
  const recipients = send.mock.calls.map(([it]) => it.recipients.entityRef);
  expect(recipients).toEqual(['b', 'c']);
  expect(titles()).toEqual([STOPS, STOPS]);
});

describe('with forty Applications of one team', () => {
  const names = Array.from({ length: 40 }, (_, at) => `app${at}`);
  const failing = (count: number) => ({
    own: Object.fromEntries(
      names.map((it, at) => [it, at < count ? FAILED : SYNCED]),
    ),
  });
  beforeEach(() => {
    world.names = names;
    return start();
  });

  it('tells at once of all that fail at an upgrade, and ends that with the last', async () => {
    await be(failing(40), 600);
    await start();
    await be(failing(1), 600);
    expect(send).toHaveBeenCalledTimes(1);
    await be(failing(0), 600);
    const [told, ended, ...rest] = send.mock.calls.map(([it]) => it.payload);
    expect(told.description).toMatch(/Also failing: app\d+, .* 29 more\./);
    expect(ended).toMatchObject({ scope: told.scope, severity: 'low' });
    expect([rest, table.size]).toEqual([[], 0]);
  });

  it('tells of three as an outage spreads, and then of the rest together', async () => {
    for (let count = 1; count <= 40; count++) await be(failing(count), 5);
    await be({}, 3600);
    expect([send.mock.calls.length, table.size]).toEqual([4, 40]);
    await be(failing(0), 600);
    expect([send.mock.calls.length, table.size]).toEqual([8, 0]);
  });
});

it('reads no workload while nothing delivers', async () => {
  world.applications = 0;
  await jest.advanceTimersByTimeAsync(600_000);
  expect(reads).toEqual({ workloads: 0, catalog: 0 });
  await be({ ...FAILED, applications: 1 }, 40);
  expect(titles()).toEqual([STOPS]);
});

it('does not go on reading the catalog for a failure that it has told of', async () => {
  await be(FAILED, 60);
  reads.catalog = 0;
  for (let changes = 0; changes < 100; changes++) await be({}, 10);
  expect([titles(), reads.catalog]).toEqual([[STOPS], 0]);
});
