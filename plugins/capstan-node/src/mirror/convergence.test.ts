import { identityOf } from '@capstan-gitops/core';
import fc from 'fast-check';
import { ModelServer } from './__testUtils__/ModelServer';
import { ReadFailure } from './failures';
import { ObjectStore } from './ObjectStore';
import { FIXED_SETTINGS } from './settings';
import { Reflector } from './Reflector';
import { StoreGroup } from './StoreGroup';

const spec = {
  kind: 'Thing',
  group: '',
  versions: ['v1'],
  plural: 'things',
  namespaced: false,
  optional: false,
  project: raw => ({ ...identityOf(raw), value: raw.data.value }),
};

const names = fc.constantFrom('a', 'b', 'c', 'd', 'e');
const step = fc.oneof(
  fc.tuple(fc.constant('put'), names, fc.nat(2)),
  fc.tuple(fc.constant('remove'), names),
  fc.tuple(fc.constantFrom('bookmark', 'compact')),
  fc.tuple(
    fc.constant('break'),
    fc.constantFrom('end', 'cut', 'garble', 'truncate', 'silence'),
    fc.array(
      fc.constantFrom('pass', 'refuse', 401, 403, 404, 410, 429, 500, 503),
      { maxLength: 6 },
    ),
  ),
  fc.tuple(fc.constant('join'), fc.boolean()),
  fc.tuple(fc.constantFrom('renew', 'retryNow', 'interrupt', 'resume')),
  fc.tuple(fc.constant('wait'), fc.constantFrom(0, 100, 300, 6_000, 40_000)),
);

function sourceFor(server, onObject = () => {}, more = {}) {
  const store = new ObjectStore(more.spec ?? spec, onObject);
  const reflector = new Reflector({
    cluster: 'model',
    spec,
    api: server,
    discovery: { locate: async () => 'v1' },
    settings: {
      ...FIXED_SETTINGS,
      pageSize: 2,
      watchTimeoutSeconds: 300,
      stallMs: 30_000,
      accessCheckMs: 25_000,
    },
    onChange: () => {},
    ...more,
  });
  reflector.feed(store);
  return Object.assign(reflector, { store });
}

async function play(steps, random) {
  jest.spyOn(Math, 'random').mockReturnValue(random);
  const server = new ModelServer();
  for (const name of ['a', 'b', 'c']) server.put(name, 0);
  const replayed = new Map();
  const wrong = [];
  const source = sourceFor(server, (before, after) => {
    const { name, uid } = after ?? before;
    if (replayed.get(name) !== before) wrong.push(`${name}: wrong "before"`);
    if (before && after && before.uid !== uid) wrong.push(`${name}: new uid`);
    if (before && after && before.value === after.value) {
      wrong.push(`${name}: no change`);
    }
    if (!after && server.objects.get(name)?.metadata.uid === uid) {
      wrong.push(`${name}: removed while it exists`);
    }
    if (after) replayed.set(name, after);
    else replayed.delete(name);
  });
  const running = source.run();
  const joined = [];

  for (const [action, first, second] of steps) {
    if (action === 'wait') {
      await jest.advanceTimersByTimeAsync(first);
    } else if (action === 'break') {
      server.faults = [...second];
      server.breakWatches(first);
    } else if (action === 'join') {
      const store = new ObjectStore({ ...spec, offHeap: first }, () => {});
      source.feed(store);
      joined.push(store);
      expect(source.state(store).state).not.toBe('live');
    } else if (action === 'interrupt') {
      source.interrupt(new ReadFailure('stalled', 'stalled'));
    } else if (action === 'resume') {
      source.resume(Date.now());
    } else if (action in source) {
      source[action]();
    } else {
      server[action](first, second);
    }
  }

  // One wait may end in a 410, and a second in the list that mends it.
  server.faults = [];
  await jest.advanceTimersByTimeAsync(2 * FIXED_SETTINGS.lastRetryMs + 6_000);
  expect(wrong).toEqual([]);
  expect(source.state(source.store).state).toBe('live');
  expect(Object.fromEntries(replayed)).toEqual(
    Object.fromEntries(
      [...server.objects].map(([name, raw]) => [name, spec.project(raw)]),
    ),
  );
  for (const store of joined) {
    expect(source.state(store).state).toBe('live');
    expect(new Set(store.values())).toEqual(new Set(replayed.values()));
  }
  source.stop();
  await running;
  jest.clearAllTimers();
}

describe('on a fake clock', () => {
  beforeEach(() => jest.useFakeTimers());
  afterEach(() => {
    jest.useRealTimers();
    jest.restoreAllMocks();
  });

  it('a source ends up true, and removes nothing that exists, after any faults', async () => {
    const result = await fc.check(
      fc.asyncProperty(
        fc.array(step, { maxLength: 40, size: 'max' }),
        fc.constantFrom(0, 0.5, 0.999),
        play,
      ),
      { seed: 2, numRuns: 300 },
    );
    expect(fc.defaultReportMessage(result)).toBeUndefined();
  });

  it.each([
    ['in seconds', () => '40'],
    ['as a date', () => new Date(Date.now() + 41_000).toUTCString()],
  ])(
    'a source obeys Retry-After %s, even if asked to retry',
    async (_, header) => {
      const server = new ModelServer();
      server.faults = [{ retryAfter: header() }];
      const source = sourceFor(server);
      source.run();
      await jest.advanceTimersByTimeAsync(20_000);
      source.retryNow();
      await jest.advanceTimersByTimeAsync(19_999);
      expect(source.state(source.store).reason).toMatch(/429/);
      await jest.advanceTimersByTimeAsync(10_000);
      expect(source.state(source.store).state).toBe('live');
      source.stop();
    },
  );

  it("a namespace's source keeps nothing else, though the server lists and watches all", async () => {
    const server = new ModelServer();
    const seen = [];
    const put = name =>
      ['shop', 'till'].forEach(it => server.put(`${name}-${it}`, 0, it));
    put('listed');
    const source = sourceFor(server, (_, after) => seen.push(after?.name), {
      namespace: 'shop',
      spec: { ...spec, namespaced: true },
    });
    source.run();
    await jest.advanceTimersByTimeAsync(1_000);
    put('watched');
    server.remove('listed-till');
    await jest.advanceTimersByTimeAsync(1_000);
    expect(seen).toEqual(['listed-shop', 'watched-shop']);
    expect(source.state(source.store)).toMatchObject({
      state: 'live',
      objects: 2,
    });
    source.stop();
  });

  it('a kind that is not installed goes stale as of when its cluster last answered', async () => {
    const discovery = { locate: async () => undefined };
    const source = sourceFor(new ModelServer(), undefined, { discovery });
    source.run();
    await jest.advanceTimersByTimeAsync(3_600_000);
    const answeredAt = new Date();
    source.noteHeartbeat(answeredAt.getTime());
    await jest.advanceTimersByTimeAsync(30_000);
    source.interrupt(new ReadFailure('stalled', 'stalled'));
    expect(source.state(source.store)).toMatchObject({
      state: 'stale',
      since: answeredAt.toISOString(),
    });
    source.stop();
  });

  it('a source backs off in a long outage, but not for more than 15 s', async () => {
    const server = new ModelServer();
    server.faults = Array(1_000).fill('refuse');
    const source = sourceFor(server);
    source.run();
    await jest.advanceTimersByTimeAsync(600_000);
    expect(1_000 - server.faults.length).toBeLessThan(110);
    server.faults = [];
    await jest.advanceTimersByTimeAsync(15_000);
    expect(source.state(source.store).state).toBe('live');
    source.stop();
  });
});

it('lets other work run during a large diff', async () => {
  let turns = 0;
  const ticker = setInterval(() => turns++, 0);
  const store = new ObjectStore(spec, () => {
    const end = performance.now() + 1;
    while (performance.now() < end);
  });
  const stores = new StoreGroup({ covers: () => true });
  stores.add(store);
  await stores.replace(new AbortController().signal, async add => {
    for (let index = 0; index < 60; index++)
      add({ metadata: { name: `thing-${index}` }, data: {} });
  });
  clearInterval(ticker);
  expect(store.slots.size).toBe(60);
  expect(turns).toBeGreaterThan(0);
});
