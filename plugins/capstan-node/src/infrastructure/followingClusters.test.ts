import { parseManifests, repoPath } from '@capstan-gitops/devcluster';
import { readFileSync } from 'node:fs';
import { until } from '../mirror/__testUtils__/harness';
import { labWith, placeOf } from './__testUtils__/lab';
import {
  bucket,
  claimOf,
  CLOUD,
  condition,
  crd,
  failing,
  GROUP,
  HOURS_AGO,
  madeBy,
  object,
  PLATFORM,
  READY,
  rgd,
  storeOf,
  viewRole,
  webApp,
  xrd,
} from './__testUtils__/manifests';
import { LINGER_MS } from './PartWatches';

const denied = bucket('shop/logs', failing('denied'));
const hidden = object('hidden.example.com/v1', 'Key', 'shop/key');
const KEYS = crd('hidden.example.com', 'Key', 'Namespaced', {
  isStatusless: true,
});

afterEach(() => jest.restoreAllMocks());

describe('a tree', () => {
  it('leads from a claim to the error of its bucket, and tells when that ends', async () => {
    const all = claimOf('shop/orders', [denied]);
    const { index, put, expectTree } = await labWith(all);
    await expectTree(all[0], {
      role: 'claim',
      health: 'degraded',
      children: [
        { role: 'composite', children: [{ role: 'managed', isCause: true }] },
      ],
      causes: [
        { object: { name: 'logs' }, message: 'denied', since: HOURS_AGO },
      ],
    });
    const changed = [];
    index.onChange(({ trees }) => changed.push(...trees));
    put(claimOf('shop/orders', [bucket('shop/logs')])[2]);
    await until(() => expect(changed).toContainEqual(placeOf(all[0])));
    await expectTree(all[0], {
      health: 'progressing',
      causes: [{ role: 'composite' }],
    });
  });

  it("has a kro instance's parts by their labels, and a failure that ACTIVE hides", async () => {
    const app = webApp('shop/web', 'ConfigMap,Deployment.apps');
    const { index, expectTree } = await labWith([
      app,
      madeBy(app, object('v1', 'ConfigMap', 'shop/web')),
      madeBy(app, object('apps/v1', 'Deployment', 'shop/web')),
    ]);
    await expectTree(app, {
      health: 'healthy',
      children: [
        { kind: 'ConfigMap', health: 'healthy', partName: 'configmap' },
        { kind: 'Deployment', role: 'workload' },
      ],
    });
    const crash = { health: 'degraded', title: 'It crashes' } as const;
    const tree = index.tree(placeOf(app), it =>
      it.found.role === 'workload' ? crash : undefined,
    );
    expect(tree).toMatchObject({
      health: 'degraded',
      title: 'kro',
      causes: [crash],
    });
    expect(tree.children[1]).not.toHaveProperty('title');
  });

  it("keeps a parent's own error beside its child's, and both before what is unread", async () => {
    const all = storeOf('shop/files', [hidden, denied], failing('own'));
    const { expectTree } = await labWith([KEYS, ...all]);
    await expectTree(all[0], {
      message: 'own',
      causes: [
        { message: 'denied' },
        { message: 'own' },
        { title: 'Key key cannot be read', health: 'unknown' },
      ],
    });
  });

  it('fails for a missing part only if its parent says that it is ready', async () => {
    const [waiting] = storeOf('shop/waiting', [denied]);
    const [ready] = storeOf('shop/ready', [denied], READY);
    const { expectTree } = await labWith([waiting, ready]);
    const causes = [{ title: 'Bucket logs does not exist' }];
    await expectTree(waiting, { health: 'progressing', causes });
    await expectTree(ready, { health: 'degraded', causes });
  });

  it('dates an error whose request id renews the time at each retry', async () => {
    const retry = (id, ready) => {
      const lastTransitionTime = new Date(
        Date.now() + id * 1_000,
      ).toISOString();
      const [synced, creating] = failing(`denied, RequestID: A${id}`, {
        lastTransitionTime,
      });
      return storeOf('shop/files', [
        bucket('shop/new', [synced, creating]),
        bucket('shop/old', [synced, ready]),
      ]);
    };
    const first = retry(1, READY[1]);
    const { put, expectTree } = await labWith(first);
    const witnessed = first[2].status.conditions[0].lastTransitionTime;
    await expectTree(first[0], {
      children: [{ since: HOURS_AGO }, { since: witnessed }],
    });
    put(...retry(2, READY[1]));
    await expectTree(first[0], {
      children: [
        { since: HOURS_AGO },
        { since: witnessed, message: 'denied, RequestID: A2' },
      ],
    });
  });
});

describe('a kind of part', () => {
  it('is unread while it is forbidden, until a labelled role grants it', async () => {
    const all = storeOf('shop/files', [hidden], READY);
    const { mirror, put, expectTree } = await labWith([KEYS, ...all]);
    await expectTree(all[0], {
      health: 'healthy',
      children: [
        {
          absence: 'unread',
          health: 'unknown',
          message: expect.stringContaining('forbidden'),
        },
      ],
    });
    expect(mirror.sources().filter(it => it.state === 'forbidden')).toEqual([]);

    const labels = { 'capstan/aggregate-to-composed': 'true' };
    put({
      ...viewRole('hidden.example.com'),
      metadata: { name: 'keys', labels },
    });
    await expectTree(all[0], {
      children: [{ name: 'key', health: 'healthy' }],
    });
  });

  it('is watched only while it is in use, and not anew for a replaced instance', async () => {
    const all = storeOf('shop/files', [denied]);
    const { asked, index, mirror, put, server, expectTree } =
      await labWith(all);
    const isWatched = () => mirror.sources().some(it => it.kind === 'Bucket');
    const lists = () =>
      server
        .requests()
        .filter(it => it.verb === 'list' && it.resource === 'buckets');
    const remove = async () => {
      await server.admin.delete(all[0]);
      // The kind of a new definition shows that the watches have been adjusted since.
      const kind = `Later${index.instanceKinds().length}`;
      await until(() => expect(index.get(placeOf(all[0]))).toBeUndefined());
      put(xrd(kind));
      await until(() =>
        expect(
          index.instanceKindOf({ cluster: 'lab', group: GROUP, kind }),
        ).toBeDefined(),
      );
    };
    await expectTree(all[0], { health: 'degraded' });
    await remove();
    put(all[0]);
    await expectTree(all[0], { health: 'degraded' });
    expect(lists()).toHaveLength(1);
    expect(asked()).not.toContain('queues');

    await remove();
    expect(isWatched()).toBe(true);
    const { now } = Date;
    jest.spyOn(Date, 'now').mockImplementation(() => now() + LINGER_MS);
    index.watchParts();
    await until(() => expect(isWatched()).toBe(false));
  });

  it('is followed as its CRD comes, changes its version and goes', async () => {
    const topic = object(`${CLOUD}/v1`, 'Topic', 'shop/news', {
      conditions: READY,
    });
    const [parent, part] = storeOf('shop/files', [topic]);
    const { put, server, expectTree } = await labWith([parent]);
    await expectTree(parent, { children: [{ absence: 'missing' }] });
    await server.admin.apply(crd(CLOUD, 'Topic'));
    put(part);
    await expectTree(parent, { children: [{ health: 'healthy' }] });
    await server.admin.apply(
      crd(CLOUD, 'Topic', 'Namespaced', { versions: ['v2'] }),
    );
    await expectTree(parent, {
      children: [{ apiVersion: `${CLOUD}/v2`, stale: undefined }],
    });
    await server.admin.delete(crd(CLOUD, 'Topic'));
    await expectTree(parent, { children: [{ absence: 'missing' }] });
  });
});

describe('a definition', () => {
  const INACTIVE = {
    state: 'Inactive',
    conditions: [condition('Ready', 'False', 'Invalid', 'no such field')],
  };

  it('that changes its version keeps its instances', async () => {
    const all = storeOf('shop/files', [denied]);
    const { put, server, expectTree } = await labWith(all);
    await expectTree(all[0], { health: 'degraded' });
    put(xrd('Store', { scope: 'Namespaced' }, 'v2'));
    await server.admin.apply(
      crd(GROUP, 'Store', 'Namespaced', { versions: ['v2'] }),
    );
    await expectTree(all[0], {
      apiVersion: `${GROUP}/v2`,
      causes: [{ message: 'denied' }],
    });
  });

  it('that turns Inactive keeps its instances, and explains those that wait for it', async () => {
    const [old, fresh] = [webApp('shop/old', ''), webApp('shop/fresh', '', {})];
    const { put, expectTree } = await labWith([old, fresh]);
    await expectTree(fresh, { health: 'progressing' });
    put(rgd('WebApp', INACTIVE));
    await expectTree(fresh, {
      health: 'degraded',
      message: 'Its ResourceGraphDefinition webapp is not ready. no such field',
    });
    await expectTree(old, { health: 'healthy' });
  });

  it("that was refused gets no other's kind", async () => {
    const rival = (kind, claimNames) => ({
      ...xrd(kind, { claimNames }),
      status: undefined,
    });
    const { index } = await labWith([
      rgd('Bucket', INACTIVE, CLOUD),
      rgd('Ingress', INACTIVE, 'networking.k8s.io'),
      rival('A', { kind: 'Database', plural: 'others' }),
      rival('B', { kind: 'Other', plural: 'databases' }),
    ]);
    await until(() => expect(index.knowsInstanceKinds('lab')).toBe(true));
    const kinds = index.instanceKinds().map(it => it.defined);
    expect(kinds.map(it => it.kind).sort()).toEqual([
      'A',
      'B',
      'Database',
      'Store',
      'WebApp',
      'XDatabase',
    ]);
    expect(kinds.find(it => it.kind === 'Database').definition).toBe(
      `xdatabases.${GROUP}`,
    );
  });
});

describe('a cluster', () => {
  it('that is out of reach keeps its trees, with nothing missing', async () => {
    const [parent, part] = storeOf('shop/files', [
      denied,
      bucket('shop/later'),
    ]);
    const { server, expectTree } = await labWith([parent, part]);
    const reachable = {
      stale: undefined,
      children: [{ message: 'denied' }, { absence: 'missing' }],
    };
    await expectTree(parent, reachable);
    await server.stopApiServer();
    const stale = { reason: expect.any(String) };
    await expectTree(parent, {
      stale,
      children: [{ stale, message: 'denied' }, { absence: 'unread' }],
    });
    await server.startApiServer();
    await expectTree(parent, reachable);
  });

  it('that is limited to namespaces has trees once it may read the definitions', async () => {
    const files = storeOf('shop/files', [denied]);
    const claim = claimOf('shop/orders', []);
    const app = webApp('shop/web', 'Deployment.apps', undefined, 'elsewhere');
    const settings = madeBy(app, object('apps/v1', 'Deployment', 'shop/web'));
    const { index, mirror, put, expectTree } = await labWith(
      [...files, ...claim, app, settings],
      { access: { namespaces: ['shop'] } },
    );
    await until(() =>
      expect(index.sources().map(it => it.state)).toEqual([
        'forbidden',
        'forbidden',
      ]),
    );
    expect(index.knowsInstanceKinds('lab')).toBe(false);

    const optIn = repoPath(
      'deploy/opt-in/infrastructure-definitions-namespaced.yaml',
    );
    put(
      ...parseManifests(readFileSync(optIn, 'utf8')),
      object('rbac.authorization.k8s.io/v1', 'RoleBinding', 'shop/composed', {
        roleRef: { kind: 'ClusterRole', name: 'capstan-composed' },
        subjects: [{ namespace: 'backstage', name: 'capstan' }],
      }),
    );
    await expectTree(files[0], { causes: [{ message: 'denied' }] });
    await expectTree(claim[0], {
      children: [
        { absence: 'unread', message: expect.stringContaining('forbidden') },
      ],
    });
    await expectTree(app, {
      children: [
        { name: 'web' },
        { absence: 'unread', namespace: 'elsewhere' },
      ],
    });
    expect(
      mirror
        .sources()
        .filter(it => it.state === 'forbidden' && it.group === GROUP),
    ).toEqual([]);
  });

  it('with neither tool costs no request of its own', async () => {
    const { asked, index, mirror } = await labWith([], {
      base: PLATFORM.slice(-1),
    });
    const request = jest.spyOn(mirror, 'request');
    await until(() => expect(index.knowsInstanceKinds('lab')).toBe(true));
    expect(index.sources().map(it => it.state)).toEqual([
      'not-installed',
      'not-installed',
    ]);
    expect(
      asked().filter(it =>
        /^(composite|resourcegraph|queues|configmaps)/.test(it),
      ),
    ).toEqual([]);
    expect(request).not.toHaveBeenCalled();
  });
});
