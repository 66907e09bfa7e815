import { identityOf, stringAt } from '@capstan-gitops/core';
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
let group;
let count = 0;

beforeAll(async () => {
  plane = await startControlPlane({ name: 'lab' });
});
afterAll(() => plane.stop());
beforeEach(() => {
  group = `case${++count}.example.com`;
});

const widgets = () => ({
  ...CONFIG_MAPS,
  kind: 'Widget',
  group,
  versions: ['v2', 'v1'],
  plural: 'widgets',
  optional: true,
});

const crd = (served = ['v1']) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `widgets.${group}` },
  spec: {
    group,
    scope: 'Namespaced',
    names: { kind: 'Widget', plural: 'widgets' },
    versions: ['v1', 'v2', 'v3'].map(name => ({
      name,
      served: served.includes(name),
      storage: name === 'v1',
      schema: { openAPIV3Schema: { type: 'object' } },
    })),
  },
});

async function install() {
  await plane.admin.apply(crd());
  await plane.admin.apply({
    apiVersion: `${group}/v1`,
    kind: 'Widget',
    metadata: { namespace: 'default', name: 'a' },
  });
}

async function start({ token, capstan, settings, prepare } = {}) {
  const proxy = await proxyTo(plane);
  prepare?.(proxy);
  const { mirror } = await mirrorWith({
    kubernetes: locator(entry(proxy, token ?? plane.adminToken)),
    capstan,
    settings,
  });
  return { proxy, mirror, seen: observe(mirror, widgets(), 'default') };
}

const isReview = it => it.path.endsWith('/selfsubjectaccessreviews');

describe('a CRD', () => {
  it('is followed through install, change and deletion by its watch alone', async () => {
    const { mirror, seen } = await start({
      settings: { discoveryPollMs: 3_600_000 },
    });
    await seen.reaches('not-installed');
    expect(mirror.sources().map(it => it.kind)).toEqual(['Widget']);

    await install();
    await until(() => seen.get('a')?.type === `${group}/v1 Widget`);
    await plane.admin.apply(crd(['v2']));
    await until(() => seen.get('a')?.type === `${group}/v2 Widget`);

    // The objects still exist, though they cannot be read.
    await plane.admin.apply(crd(['v3']));
    await seen.reaches('stale', /as v3, but Capstan reads only v2, v1/);
    await plane.admin.apply(crd([]));
    await seen.reaches('stale', /is not being served/);
    expect(seen.changes).toEqual(['+a', '~a']);

    await plane.admin.delete(crd());
    await seen.reaches('not-installed');
    expect(seen.changes).toEqual(['+a', '~a', '-a']);
  });

  it('is followed by discovery where namespaces are limited', async () => {
    const rules = [reading(group, 'widgets')];
    const { proxy, seen } = await start({
      token: await grant(plane, 'limited', rules, 'default'),
      capstan: { namespaces: ['default'] },
    });
    await seen.reaches('not-installed');
    expect(listsAt(proxy)).toEqual([]);
    await install();
    await until(() => Boolean(seen.get('a')));
    await plane.admin.delete(crd());
    await seen.reaches('not-installed');
    expect(seen.names()).toEqual([]);
  });

  it('starts and ends the watch of a kind that is read only with it', async () => {
    await plane.admin.apply(configMap('default', 'beside'));
    const { proxy, mirror } = await start({
      settings: { discoveryPollMs: 3_600_000 },
    });
    const spec = { ...CONFIG_MAPS, onlyWith: widgets() };
    const seen = observe(mirror, spec, 'default');
    await seen.reaches('not-installed');
    expect(proxy.requests.filter(it => /configmaps/.test(it.path))).toEqual([]);
    expect(mirror.sources().map(it => it.kind)).not.toContain('ConfigMap');

    await install();
    await until(() => Boolean(seen.get('beside')));
    await plane.admin.delete(crd());
    await seen.reaches('not-installed');
    expect(seen.names()).toEqual([]);
  });

  it('is not-installed while absent, even if RBAC never mentions it', async () => {
    const { proxy, seen } = await start({
      token: await grant(plane, 'powerless', []),
    });
    await seen.reaches('not-installed');
    await install();
    await seen.reaches('forbidden');
    const retries = () => proxy.requests.filter(isReview);
    const before = retries().length;
    await until(() => retries().length > before + 6);
    expect(listsAt(proxy).map(it => it.path.split('/').at(-1))).toEqual([
      'customresourcedefinitions',
      'widgets',
    ]);
    await plane.admin.delete(crd());
    await seen.reaches('not-installed');
  });

  it('causes no list calls while the cluster is idle', async () => {
    const { proxy, mirror, seen } = await start({
      capstan: { mirror: { watchTimeoutSeconds: 1 } },
    });
    await observe(mirror, CONFIG_MAPS).reaches('live');
    await seen.reaches('not-installed');
    await until(() => watchesAt(proxy).length >= 6);
    expect(listsAt(proxy)).toHaveLength(2);
    expect(seen.states).toEqual(['not-installed']);
  });

  it('is no longer known to be absent when the cluster is down', async () => {
    const { proxy, seen } = await start();
    await seen.reaches('not-installed');
    await proxy.refuse();
    await seen.reaches('stale', /refused/);
    await proxy.restore();
    await seen.reaches('not-installed');
    expect(seen.states).toEqual(['not-installed', 'stale', 'not-installed']);
  });
});

describe('doubtful evidence of absence', () => {
  const someGroups = { kind: 'APIGroupList', groups: [{ name: 'apps' }] };

  it.each([
    [
      'a load balancer that answers 404',
      proxy => proxy.answer({ status: 404, body: '404 page not found' }),
      /answered 404/,
    ],
    [
      'a 404 for the kind alone',
      proxy =>
        proxy.answer({ status: 404, when: it => /widgets/.test(it.path) }),
      /answered 404/,
    ],
    [
      'a gateway that answers 200 to everything',
      proxy => proxy.answer({ status: 200, body: {} }),
      /not an APIGroupList/,
    ],
    [
      'a server that is still starting',
      proxy => {
        const at = path => it => it.path === path;
        proxy.answer({ status: 200, body: someGroups, when: at('/apis') });
        proxy.answer({ status: 500, when: at('/readyz') });
        proxy.answer({ status: 404 });
      },
      /does not say that it is ready/,
    ],
  ])('removes nothing: %s', async (_, fault, reason) => {
    await install();
    const { proxy, seen } = await start({
      capstan: { namespaces: ['default'] },
    });
    await seen.reaches('live');
    fault(proxy);
    proxy.cut();
    await seen.reaches('stale', reason);
    expect(seen.states).not.toContain('not-installed');
    expect(seen.changes).toEqual(['+a']);
  });

  it('leaves a kind that must exist stale', async () => {
    const { mirror } = await start();
    const spec = { ...CONFIG_MAPS, plural: 'gadgets' };
    const gadgets = observe(mirror, spec);
    await gadgets.reaches('stale', /answered 404/);
    expect(gadgets.source().listed).toBe(false);
  });

  it('removes nothing while the real API server restarts', async () => {
    await install();
    const { seen } = await start({
      capstan: { namespaces: ['default'] },
      settings: { lastRetryMs: 40 },
    });
    await seen.reaches('live');
    await plane.stopApiServer();
    await seen.reaches('stale');
    await plane.startApiServer();
    await seen.reaches('live');
    expect(seen.states).not.toContain('not-installed');
    expect(seen.changes).toEqual(['+a']);
  });
});

describe('limited namespaces', () => {
  const NAMESPACES = {
    ...CONFIG_MAPS,
    kind: 'Namespace',
    plural: 'namespaces',
    namespaced: false,
    metadataOnly: true,
    project: raw => ({
      ...identityOf(raw),
      owner: stringAt(raw, 'metadata', 'annotations', 'owner'),
    }),
  };

  it('need only Roles, and each has its own state', async () => {
    await plane.admin.apply([
      namespaceObject('shop', { owner: 'retail' }),
      namespaceObject('bank'),
      configMap('shop', 'a'),
    ]);
    const rules = [
      reading('', 'configmaps'),
      reading('', 'namespaces', ['get', 'watch']),
    ];
    const proxy = await proxyTo(plane);
    const { mirror } = await mirrorWith({
      kubernetes: locator(
        entry(proxy, await grant(plane, 'team', rules, 'shop')),
      ),
      capstan: {
        namespaces: ['overridden'],
        clusters: [{ name: 'lab', namespaces: ['shop', 'bank'] }],
      },
    });
    expect(mirror.clusters()).toEqual([
      { name: 'lab', namespaces: ['shop', 'bank'] },
    ]);
    const shop = observe(mirror, CONFIG_MAPS, 'shop');
    const own = observe(mirror, NAMESPACES, 'shop');
    const nodes = { ...NAMESPACES, kind: 'Node', plural: 'nodes' };
    await shop.reaches('live');
    await own.reaches('live');
    await observe(mirror, CONFIG_MAPS, 'bank').reaches('forbidden');
    await observe(mirror, NAMESPACES, 'bank').reaches('forbidden');
    await observe(mirror, nodes).reaches('forbidden');
    expect(shop.names()).toEqual(['a']);
    expect(shop.kind.sourceOf('lab', 'default')).toBeUndefined();
    expect(own.source()).toMatchObject({ namespace: 'shop', objects: 1 });

    await until(() =>
      watchesAt(proxy).some(
        it => it.path === '/api/v1/watch/namespaces/shop' && it.status === 200,
      ),
    );
    expect(own.kind.get('lab', '', 'shop').owner).toBe('retail');
    // With its GET out of the way, only the watch can bring the change.
    proxy.stall({ when: it => it.path === '/api/v1/namespaces/shop' });
    await plane.admin.apply(namespaceObject('shop', { owner: 'stores' }));
    await until(() => own.kind.get('lab', '', 'shop').owner === 'stores');
    expect(listsAt(proxy).map(it => it.path)).not.toContain(
      '/api/v1/namespaces',
    );
  });

  it('may name a namespace that does not exist yet', async () => {
    const { mirror } = await start({ capstan: { namespaces: ['later'] } });
    const own = observe(mirror, NAMESPACES, 'later');
    await own.reaches('live');
    expect(own.source().objects).toBe(0);
    await plane.admin.apply(namespaceObject('later'));
    await until(() => Boolean(own.kind.get('lab', '', 'later')));
    expect(own.states).toEqual(['live']);
  });
});

describe('a kind that is learnt at run time', () => {
  it('is seen among the CRDs, watched in one cluster, and let go', async () => {
    const proxy = await proxyTo(plane);
    const { mirror } = await mirrorWith({
      kubernetes: locator(entry(proxy, plane.adminToken)),
    });
    const crds = mirror.crds();
    await install();
    await until(() => crds.get('lab', '', `widgets.${group}`) !== undefined);
    expect(mirror.sources()).toEqual([]);

    const kind = mirror.watchIn('lab', widgets());
    const changes = [];
    kind.subscribe(({ after, forgotten }) =>
      changes.push(after?.name ?? forgotten),
    );
    await until(() => mirror.sources()[0].state === 'live');
    kind.stop();
    expect(changes).toEqual(['a', true]);
    expect(mirror.sources()).toEqual([]);

    // A second watch shows when the first would have heard of the deletion.
    const other = mirror.watchIn('lab', widgets());
    await until(() => other.get('lab', 'default', 'a') !== undefined);
    await plane.admin.delete(crd());
    await until(() => mirror.sources()[0].state === 'not-installed');
    expect(changes).toEqual(['a', true]);
    expect(() => mirror.watchIn('other', widgets())).toThrow('No cluster');
  });
});

it('an open watch turns forbidden when its role is withdrawn, without a list', async () => {
  const token = await grant(plane, 'brief', [reading('', 'configmaps')]);
  const proxy = await proxyTo(plane);
  const { mirror } = await mirrorWith({
    kubernetes: locator(entry(proxy, token)),
    settings: { accessCheckMs: 200 },
  });
  const maps = observe(mirror, CONFIG_MAPS, 'default');
  await maps.reaches('live');
  const lists = listsAt(proxy).length;
  await grant(plane, 'brief', []);
  await maps.reaches('forbidden', /cannot watch resource "configmaps"/);
  expect(listsAt(proxy)).toHaveLength(lists);
});

describe('a refused kind', () => {
  const isRead = it => it.path.endsWith('/configmaps');

  async function refused(user, rules, prepare = _proxy => {}) {
    const proxy = await proxyTo(plane);
    prepare(proxy);
    const { mirror } = await mirrorWith({
      kubernetes: locator(entry(proxy, await grant(plane, user, rules))),
    });
    const maps = observe(mirror, CONFIG_MAPS);
    await maps.reaches('forbidden');
    return { proxy, maps };
  }

  it.each([
    ['neither', []],
    ['list', [{ ...reading('', 'configmaps'), verbs: ['list'] }]],
    ['watch', [{ ...reading('', 'configmaps'), verbs: ['watch'] }]],
  ])('is not read again while it may do only %s', async (may, rules) => {
    const { proxy, maps } = await refused(`only-${may}`, rules);
    const { reason } = maps.source();
    await until(() => proxy.requests.filter(isReview).length >= 6);
    const reads = proxy.requests.filter(isRead);
    expect(reads.filter(it => it.status === 403)).toHaveLength(1);
    expect(maps.source()).toMatchObject({ state: 'forbidden', reason });

    await grant(plane, `only-${may}`, [reading('', 'configmaps')]);
    await maps.reaches('live');
  });

  it('is tried where a proxy lets no review through', async () => {
    const { maps, proxy } = await refused('unreviewed', [], it =>
      it.answer({ when: isReview, status: 403 }),
    );
    await until(() => proxy.requests.some(isReview));
    await grant(plane, 'unreviewed', [reading('', 'configmaps')]);
    await maps.reaches('live');
    const answers = proxy.requests.filter(isReview).map(it => it.status);
    expect(new Set(answers)).toEqual(new Set([403]));
  });
});
