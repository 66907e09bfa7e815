import { startControlPlane } from '@capstan-gitops/devcluster';
import {
  CONFIG_MAPS,
  configMap,
  entry,
  grant,
  listsAt,
  locator,
  mirrorWith,
  namespaceObject,
  observe,
  proxyTo,
  reading,
  until,
  watchesAt,
} from './__testUtils__/harness';

let plane;
let ns;
let count = 0;

beforeAll(async () => {
  plane = await startControlPlane({ name: 'lab' });
});
afterAll(() => plane.stop());
beforeEach(async () => {
  ns = `case-${++count}`;
  await plane.admin.apply(namespaceObject(ns));
});

const put = (name, ...rest) => plane.admin.apply(configMap(ns, name, ...rest));
const remove = name => plane.admin.delete(configMap(ns, name));

async function start(options = {}) {
  const { mirror: tuning, token, spec, prepare, settings } = options;
  const proxy = await proxyTo(plane);
  prepare?.(proxy);
  const { mirror, logs } = await mirrorWith({
    kubernetes: locator(entry(proxy, token ?? plane.adminToken)),
    capstan: { namespaces: [ns], mirror: tuning },
    settings,
  });
  const maps = observe(mirror, { ...CONFIG_MAPS, ...spec }, ns);
  return { proxy, mirror, logs, maps };
}

async function startWatching(options = {}) {
  const started = await start(options);
  await started.maps.reaches('live');
  await until(() => watchesAt(started.proxy).some(it => it.status === 200));
  return started;
}

describe('a healthy cluster', () => {
  it('is listed in pages, then watched, and only kept fields count', async () => {
    for (const name of ['a', 'b', 'c', 'd', 'e']) await put(name);
    const { proxy, mirror, maps } = await start({ mirror: { pageSize: 2 } });
    expect(maps.source()).toMatchObject({ connecting: true, listed: false });
    let deliveredWhenLive;
    mirror.onSourcesChange(() => {
      if (maps.source().state === 'live')
        deliveredWhenLive ??= maps.changes.length;
    });
    await maps.reaches('live');
    expect(listsAt(proxy)).toHaveLength(3);
    expect(maps.source()).toMatchObject({ listed: true, objects: 5 });
    expect(deliveredWhenLive).toBe(5);
    expect(maps.get('a')).toEqual({
      namespace: ns,
      name: 'a',
      uid: expect.any(String),
      createdAt: expect.any(String),
      type: 'v1 ConfigMap',
      value: 'one',
    });

    await put('a', 'one', { ignored: 'new' });
    await put('b', 'żółw 🐢');
    await remove('c');
    await until(() => !maps.get('c'));
    expect(maps.changes.slice(5)).toEqual(['~b', '-c']);
    expect(maps.get('b').value).toBe('żółw 🐢');
    expect(watchesAt(proxy)[0].query.get('allowWatchBookmarks')).toBe('true');
  });

  it('feeds several projections from one list and watch, and lists again for a late one', async () => {
    await put('a', 'one', { other: 'uno' });
    const { proxy, mirror, maps } = await start();
    const keeping = key => ({
      ...CONFIG_MAPS,
      offHeap: true,
      project: raw => ({ ...CONFIG_MAPS.project(raw), value: raw.data[key] }),
    });
    const others = observe(mirror, keeping('other'), ns);
    expect(mirror.watch(others.kind.spec)).toBe(others.kind);
    const seenByFirst = [];
    maps.kind.subscribe(() => seenByFirst.push(others.get('a')?.value));
    await until(() => watchesAt(proxy).length > 0);
    await put('a', 'two', { other: 'dos' });
    await until(() => others.changes.length === 2);
    expect(seenByFirst).toEqual(['uno', 'dos']);
    expect([listsAt(proxy).length, watchesAt(proxy).length]).toEqual([1, 1]);

    const late = observe(mirror, keeping('value'), ns);
    expect(late.source()).toMatchObject({ state: 'stale', listed: false });
    await until(() => late.states.includes('live'));
    expect(late.get('a').value).toBe('two');
    expect([...late.kind.namespaces('lab')]).toEqual([ns]);
    expect([...late.kind.names('lab', ns)]).toEqual(['a']);
    expect(late.kind.has('lab', ns, 'a')).toBe(true);
    expect([...late.kind.entries('lab', 'default')]).toEqual([]);
    expect([maps.changes, maps.states]).toEqual([['+a', '~a'], ['live']]);
    expect(mirror.sources()).toMatchObject([{ state: 'live', objects: 1 }]);
    expect(mirror.tallies()).toMatchObject([{ relists: 0 }]);
  });

  it('lists other kinds only after those that go first', async () => {
    for (const name of ['a', 'b', 'c']) await put(name);
    const { proxy, mirror, maps } = await start({
      mirror: { pageSize: 1 },
      spec: { listFirst: true },
    });
    const others = observe(mirror, { ...CONFIG_MAPS, labelSelector: 'x' }, ns);
    await Promise.all([maps.reaches('live'), others.reaches('live')]);
    const selectors = listsAt(proxy).map(it => it.query.get('labelSelector'));
    expect(selectors).toEqual([null, null, null, 'x']);
  });

  it('renews watches from their bookmarks, with no list and no flicker', async () => {
    const { proxy, maps, logs } = await startWatching({
      mirror: { watchTimeoutSeconds: 3 },
    });
    // This moves the version on without an event for the watched namespace.
    await plane.admin.apply(configMap('default', ns));
    const versions = () =>
      new Set(watchesAt(proxy).map(it => it.query.get('resourceVersion')));
    await until(() => versions().size > 1);
    await put('a');
    await until(() => Boolean(maps.get('a')));
    expect(listsAt(proxy)).toHaveLength(1);
    expect(maps.states).toEqual(['live']);
    expect(logs).toEqual([]);
  });

  it('compresses lists, and limits the size of objects rather than pages', async () => {
    for (const name of ['a', 'b', 'c']) await put(name, 'x'.repeat(200_000));
    const { proxy, maps } = await startWatching({
      mirror: { pageSize: 4 },
      settings: { maxObjectBytes: 300_000 },
    });
    expect(maps.names()).toEqual(['a', 'b', 'c']);
    expect(
      listsAt(proxy).map(it => [it.query.get('limit'), it.encoding]),
    ).toEqual([['4', 'gzip']]);
  });

  it('sends metadata alone when asked, under the real kind', async () => {
    const { maps } = await startWatching({ spec: { metadataOnly: true } });
    await put('a');
    await until(() => Boolean(maps.get('a')));
    expect(maps.get('a').type).toBe('v1 ConfigMap');
    expect(maps.get('a').value).toBeUndefined();
  });

  it('is not disturbed by a projection or a listener that throws', async () => {
    await put('a');
    await put('bad', 'poison');
    const project = raw => {
      if (raw.data.value === 'poison') throw new Error('poisoned');
      return CONFIG_MAPS.project(raw);
    };
    const { maps, logs } = await startWatching({ spec: { project } });
    maps.kind.subscribe(() => {
      throw new Error('broken listener');
    });
    const later = [];
    maps.kind.subscribe(change => later.push(change.after.name));
    await put('a', 'poison');
    await put('b');
    await until(() => Boolean(maps.get('b')));
    expect(later).toEqual(['a', 'b']);
    expect(maps.get('a').value).toBe('one');
    expect(maps.states).toEqual(['live']);
    expect(logs).toEqual([
      `warn: Cluster lab, configmaps in ${ns}: cannot read ${ns}/bad. poisoned`,
      'error: Cluster lab, configmaps: a listener failed. broken listener',
    ]);
  });
});

describe('a broken connection', () => {
  it('is resumed unnoticed after a cut', async () => {
    const { proxy, maps } = await startWatching();
    proxy.cut();
    await put('a');
    await until(() => Boolean(maps.get('a')));
    expect(maps.states).toEqual(['live']);
    expect(listsAt(proxy)).toHaveLength(1);
  });

  it('is stale during an outage, and resumes without a list', async () => {
    await put('a');
    const { proxy, maps, logs } = await startWatching();
    await proxy.refuse();
    await maps.reaches('stale', /refused the connection/);
    await remove('a');
    await put('b');
    expect(maps.names()).toEqual(['a']);
    await proxy.restore();
    await maps.reaches('live');
    await until(() => expect(maps.names()).toEqual(['b']));
    expect(listsAt(proxy)).toHaveLength(1);
    expect(logs.at(-1)).toBe(
      `info: Cluster lab, configmaps in ${ns}: live now`,
    );
  });

  it('shows a black hole as stale since the last sign of life', async () => {
    await put('a');
    const { proxy, maps } = await startWatching({
      mirror: { stallSeconds: 1 },
    });
    const liveSince = Date.parse(maps.source().since);
    const beats = () =>
      proxy.requests.filter(it => it.path === '/version' && it.status);
    await until(() => beats().length >= 2);
    proxy.silenceOpen();
    proxy.stall();
    const swallowedAt = Date.now();
    await maps.reaches('stale', /stopped answering/);
    const since = Date.parse(maps.source().since);
    expect(since).toBeGreaterThan(liveSince);
    expect(since).toBeLessThanOrEqual(swallowedAt);
    expect(maps.names()).toEqual(['a']);

    await put('b');
    await proxy.restore();
    await maps.reaches('live');
    await until(() => Boolean(maps.get('b')));
    expect(listsAt(proxy)).toHaveLength(1);
  });

  it('replaces a silent watch, and is stale if all watches stay silent', async () => {
    const { proxy, maps } = await startWatching({
      mirror: { stallSeconds: 1, watchTimeoutSeconds: 1 },
    });
    proxy.silenceOpen();
    proxy.stall({
      afterHeaders: true,
      when: it => it.isWatch && !it.query.has('fieldSelector'),
    });
    await put('a');
    await maps.reaches('stale', /stopped answering/);
    await proxy.restore();
    await maps.reaches('live');
    expect(maps.names()).toEqual(['a']);
    expect(maps.states).toEqual(['live', 'stale', 'live']);
  });

  it('applies nothing of a list that stalls halfway', async () => {
    for (const name of ['a', 'b', 'c']) await put(name);
    const { proxy, maps } = await start({
      mirror: { pageSize: 2, stallSeconds: 1 },
      prepare: faulty =>
        faulty.stall({
          afterHeaders: true,
          when: it => it.query.has('continue'),
        }),
    });
    await maps.reaches('stale', /stopped answering/);
    expect(maps.source()).toMatchObject({ listed: false, objects: 0 });
    await proxy.restore();
    await maps.reaches('live');
    expect(maps.changes).toEqual(['+a', '+b', '+c']);
  });

  it('delays neither start-up nor another cluster', async () => {
    const dead = await proxyTo(plane);
    dead.stall();
    const { mirror } = await mirrorWith({
      kubernetes: locator(
        entry(dead, plane.adminToken, { name: 'dead' }),
        entry(plane, plane.adminToken),
      ),
      capstan: { mirror: { stallSeconds: 600 } },
    });
    const maps = observe(mirror, CONFIG_MAPS);
    await maps.reaches('live');
    expect(maps.kind.sourceOf('dead', ns).connecting).toBe(true);
  });
});

describe('an error from the server', () => {
  it.each([
    [410, 'too old resource version'],
    [504, 'Timeout: Too large resource version: 9, current: 2'],
  ])(
    '%i leads to a list, in which a new uid is a new object',
    async (status, message) => {
      for (const name of ['gone', 'reborn', 'same']) await put(name);
      const { proxy, maps } = await startWatching();
      proxy.silenceOpen();
      await remove('gone');
      await remove('reborn');
      await put('reborn');
      proxy.answer({
        status,
        body: { message },
        when: it => it.isWatch,
        times: 1,
      });
      proxy.cut();
      await until(() => !maps.get('gone'));
      await maps.reaches('live');
      expect(maps.changes.slice(3)).toEqual(['-reborn', '+reborn', '-gone']);
      expect(listsAt(proxy)).toHaveLength(2);
    },
  );

  it('429 with Retry-After is waited out, without a list', async () => {
    const { proxy, maps } = await startWatching();
    proxy.answer({ status: 429, retryAfter: 1, times: 1 });
    proxy.cut();
    await maps.reaches('stale', /429/);
    await maps.reaches('live');
    expect(listsAt(proxy)).toHaveLength(1);
  });

  it('403 is forbidden, keeps the objects, and is retried without lists', async () => {
    await put('a');
    const rules = [reading('', 'configmaps')];
    const token = await grant(plane, ns, rules, ns);
    const { proxy, maps } = await startWatching({
      token,
      mirror: { watchTimeoutSeconds: 1 },
    });
    const lists = listsAt(proxy).length;
    await grant(plane, ns, [], ns);
    await maps.reaches('forbidden', /cannot watch resource "configmaps"/);
    await put('b');
    expect(maps.names()).toEqual(['a']);
    await grant(plane, ns, rules, ns);
    await maps.reaches('live');
    await until(() => Boolean(maps.get('b')));
    expect(listsAt(proxy)).toHaveLength(lists);
  });

  it.each([
    [503, 'no healthy upstream', /answered 503/],
    [404, '<h1>Not Found</h1>', /answered 404/],
    [200, '<h1>Sign in</h1>', /is not a list/],
    [200, { items: [] }, /is not a list/],
  ])('%i %j is not an empty list', async (status, body, reason) => {
    await put('a');
    const { proxy, maps } = await startWatching();
    proxy.answer({ status: 410, when: it => it.isWatch, times: 1 });
    proxy.answer({ status, body });
    proxy.cut();
    await maps.reaches('stale', reason);
    expect(maps.changes).toEqual(['+a']);
  });

  it('is logged once, and never with the token', async () => {
    const body = { message: `bad header: Bearer ${plane.adminToken}` };
    const { proxy, logs } = await start({
      prepare: faulty => faulty.answer({ status: 500, body }),
    });
    await until(() => proxy.requests.length > 4);
    expect(logs).toEqual([
      `warn: Cluster lab, configmaps in ${ns}: stale. The server answered 500: bad header: Bearer …`,
    ]);
  });
});

describe('a single request', () => {
  it('reads and patches, and resolves with any status', async () => {
    await put('a');
    const { mirror } = await start();
    const path = `/api/v1/namespaces/${ns}/configmaps/a`;
    const body = { data: { value: 'two' } };
    expect(
      await mirror.request('lab', { method: 'PATCH', path, body }),
    ).toMatchObject({ status: 200, body });
    expect(
      await mirror.request('lab', { method: 'GET', path: `${path}bsent` }),
    ).toMatchObject({ status: 404, body: { reason: 'NotFound' } });
    await expect(
      mirror.request('other', { method: 'GET', path }),
    ).rejects.toThrow('No cluster is named "other"');
  });

  it('is bounded in size and time, and never asks for Secrets', async () => {
    await put('a', 'x'.repeat(5_000));
    const { mirror, proxy } = await start({
      mirror: { stallSeconds: 1 },
      settings: { maxAnswerBytes: 1_000 },
    });
    const get = path => mirror.request('lab', { method: 'GET', path });
    await expect(get(`/api/v1/namespaces/${ns}/configmaps/a`)).rejects.toThrow(
      /larger than 1000 bytes/,
    );
    await expect(
      get(`/api/v1/namespaces/${ns}/services?watch=1`),
    ).rejects.toThrow(/No complete answer within 1 s/);
    await expect(get('/api/v1/secrets')).rejects.toThrow(/never read/);
    expect(() => mirror.watch({ ...CONFIG_MAPS, plural: 'secrets' })).toThrow(
      /never read/,
    );
    expect(proxy.requests.filter(it => /secrets/.test(it.path))).toEqual([]);
  });
});
