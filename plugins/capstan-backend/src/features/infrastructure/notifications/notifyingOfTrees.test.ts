import { InstanceNotifier } from './InstanceNotifier';
import { Sender } from '../../../notifications/Sender';
import { SentNotifications } from '../../../notifications/SentNotifications';

const mockAddress = jest.fn();
jest.mock('./InstanceAddresses', () => ({
  InstanceAddresses: class {
    of = mockAddress;
  },
}));

const HOUR = 3_600;
const ADDRESS = {
  recipient: 'group:default/retail',
  entityRef: 'resource:default/logs',
  environment: 'production',
};
const refOf = (kind, name) => ({
  cluster: 'prod',
  group: 'example.com',
  kind,
  namespace: 'shop',
  name,
});

/** A Store with one Bucket, which has this health. */
function treeOf(name, health, part: any = {}, root = {}) {
  const object = refOf('Bucket', name);
  const child = { ...object, role: 'managed', health, children: [], ...part };
  const cause = { ...child, object, title: `Bucket ${name} is ${health}` };
  const causes = health === 'healthy' ? [] : [cause];
  return {
    ...refOf('Store', name),
    health,
    children: [child],
    causes,
    ...root,
  };
}

let trees: Map<string, any>;
let world: { state: string; createdAt: string; uid?: string; owner?: string };
let table: Map<string, any>;
let sent: SentNotifications;
let notifier: InstanceNotifier;
let listener;
const send = jest.fn();
const payloads = () => send.mock.calls.map(([it]) => it.payload);
const titles = () =>
  payloads().map(it => /^logs ha[sd] (.*) in production$/.exec(it.title)[1]);

const query = () => ({
  select: async () => [...table.values()],
  insert: row => ({
    onConflict: () => ({ merge: () => table.set(row.key_hash, row) }),
  }),
  where: row => ({ delete: () => table.delete(row.key_hash) }),
});
const mirrored = {
  namespaces: () => ['shop'],
  names: () => trees.keys(),
  sourceOf: () => ({ cluster: 'prod', state: world.state }),
};
const services: any = {
  config: { rollouts: { notifications: { delaySeconds: 30 } } },
  logger: { warn: jest.fn(), info: jest.fn() },
  notifications: { send },
  mirror: { clusters: () => [{ name: 'prod' }] },
  graph: { refTo: it => it, components: { readingOf: () => world } },
  infrastructure: {
    instanceKinds: () => [{ defined: refOf('Store', ''), mirrored }],
    get: ({ name }) =>
      trees.has(name) ? { found: { uid: name, ...world } } : undefined,
    ancestorsOf: () => [],
    instanceKindOf: ({ kind }) => (kind === 'Store' ? {} : undefined),
  },
};

/** Also stands for a restart, or a takeover. */
async function start() {
  await notifier?.stop();
  const lease: any = { transaction: work => work(query) };
  sent = await SentNotifications.load(query as any, lease);
  const standIn: any = {
    onChange(it) {
      listener = it;
      return () => {};
    },
    examine: ({ name }) =>
      trees.has(name) ? { tree: trees.get(name), diagnosed: [] } : undefined,
    hurry: async () => {},
  };
  notifier = new InstanceNotifier(
    services,
    standIn,
    sent,
    new Sender(services),
  );
}

/** Changes the given trees, and lets that last. */
async function be(seconds: number, ...changed) {
  for (const it of changed) trees.set(it.name, it);
  listener({ instances: [], clusters: ['prod'] });
  await jest.advanceTimersByTimeAsync(seconds * 1000);
}

const failing = (part = {}) => treeOf('logs', 'degraded', part);
const waiting = (root = {}) => treeOf('logs', 'progressing', {}, root);
const healthy = (part = {}) => treeOf('logs', 'healthy', part);

beforeEach(async () => {
  jest.useFakeTimers({ doNotFake: ['nextTick'] });
  [trees, table] = [new Map(), new Map()];
  world = { state: 'live', createdAt: '2020-01-01T00:00:00Z' };
  send.mockReset();
  mockAddress.mockResolvedValue(ADDRESS);
  await start();
});
afterEach(async () => {
  await notifier.stop();
  jest.useRealTimers();
});

it('tells of one episode once, through other messages, waits and leaders', async () => {
  await be(25, failing({ message: 'denied, request 1' }));
  expect(titles()).toEqual([]);
  await be(15, failing({ message: 'denied, <request> 2' }));
  expect(payloads()[0].description).toContain('denied, (request) 2');
  await be(2 * HOUR, waiting());
  await start();
  await be(HOUR, failing({ message: 'denied, request 3' }));
  await be(30, healthy());
  await be(HOUR, failing());
  await be(70, healthy());
  expect(titles()).toEqual([
    'failing infrastructure',
    'working infrastructure again',
  ]);
  expect(new Set(payloads().map(it => it.scope)).size).toBe(1);
  expect(table.size).toBe(0);
  expect(services.logger.warn).not.toHaveBeenCalled();
});

it('lets a new resource fail for a while', async () => {
  world.createdAt = new Date().toISOString();
  await be(100, failing());
  await be(1_000, waiting());
  await be(HOUR, healthy());
  expect(titles()).toEqual([]);
});

it("counts a long wait by the cluster's clock, and tells of a later failure too", async () => {
  await be(HOUR - 600, waiting({ since: new Date().toISOString() }));
  await start();
  await be(500);
  expect(titles()).toEqual([]);
  await be(200);
  await be(40, failing());
  expect(titles()).toEqual(['stuck infrastructure', 'failing infrastructure']);
});

it('tells of a tree that fails and waits by turns, too briefly for either', async () => {
  for (let seconds = 0; seconds < HOUR + 60; seconds += 40) {
    await be(20, failing());
    await be(20, waiting());
  }
  expect(titles()).toEqual(['stuck infrastructure']);
});

it('says nothing of what is paused', async () => {
  await be(2 * HOUR, treeOf('logs', 'paused'));
  await be(2 * HOUR, treeOf('logs', 'paused', {}, { health: 'progressing' }));
  expect(titles()).toEqual([]);
});

it('neither begins nor ends an episode on old data', async () => {
  await be(HOUR, failing({ stale: {} }));
  await be(10, failing());
  world.state = 'stale';
  await be(HOUR);
  expect(titles()).toEqual([]);
  world.state = 'live';
  await be(40);
  await be(HOUR, healthy({ name: '', absence: 'unread' }));
  trees.clear();
  world.state = 'forbidden';
  await be(HOUR);
  expect(titles()).toEqual(['failing infrastructure']);
  world.state = 'live';
  await be(70);
  expect(titles()[1]).toBe('infrastructure removed');
});

it('ends an episode whose part was dropped, unless that may be behind what is unread', async () => {
  await be(40, failing());
  await be(HOUR, healthy({ kind: 'Store', name: 'inner', absence: 'unread' }));
  expect(titles()).toEqual(['failing infrastructure']);
  await be(70, healthy({ kind: 'ConfigMap', absence: 'unread' }));
  expect(titles()[1]).toBe('working infrastructure again');
});

describe('another team', () => {
  const recipients = () =>
    send.mock.calls.map(([it]) => it.recipients.entityRef);
  const recipient = 'group:default/bank';
  beforeEach(async () => {
    world.owner = ADDRESS.recipient;
    await be(40, failing());
    mockAddress.mockResolvedValue({ ...ADDRESS, recipient });
    world.owner = recipient;
  });

  it('is told of a failure that it takes over', async () => {
    await be(HOUR);
    expect(recipients()).toEqual([ADDRESS.recipient, recipient]);
  });

  it('has an episode of its own for a namesake', async () => {
    world.uid = 'another';
    await be(HOUR);
    expect(titles().slice(1)).toEqual([
      'infrastructure removed',
      'failing infrastructure',
    ]);
    expect(recipients().slice(1)).toEqual([ADDRESS.recipient, recipient]);
  });
});

it("leaves a workload's failure to its own notification, if it has one", async () => {
  const alert = { type: 'down', id: 'a', plainId: 'a', covers: [] } as const;
  await be(40, failing({ role: 'workload' }));
  await sent.send(refOf('Bucket', 'logs'), alert, ADDRESS, async () => true);
  await be(2 * HOUR);
  expect(titles()).toEqual([]);
  await be(160, treeOf('other', 'degraded', { role: 'workload' }));
  expect(titles()).toEqual(['failing infrastructure']);
});

it('waits for an instance to get its entity', async () => {
  mockAddress.mockResolvedValue(undefined);
  await be(600, failing());
  mockAddress.mockResolvedValue(ADDRESS);
  await jest.advanceTimersByTimeAsync(61_000);
  expect(titles()).toEqual(['failing infrastructure']);
});

it("names the trees of a provider's outage together, and ends with the last", async () => {
  const names = Array.from({ length: 30 }, (_, at) => `store-${at}`);
  await be(HOUR, ...names.map(it => treeOf(it, 'degraded')));
  expect(payloads()).toHaveLength(1);
  expect(payloads()[0].description).toMatch(/Store store-10, 19 more/);
  await be(70, ...names.slice(1).map(it => treeOf(it, 'healthy')));
  expect(payloads()).toHaveLength(1);
  await be(70, treeOf(names[0], 'healthy'));
  expect(titles()[1]).toBe('working infrastructure again');
});
