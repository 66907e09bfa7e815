import { until } from '../mirror/__testUtils__/harness';
import { labWith, placeOf } from './__testUtils__/lab';
import {
  bucket,
  CLOUD,
  failing,
  GROUP,
  madeBy,
  object,
  PLATFORM,
  READY,
  rgd,
  storeOf,
  viewRole,
  webApp,
} from './__testUtils__/manifests';

const [logs, media] = ['logs', 'media'].map(it => bucket(`shop/${it}`));

it('lets the parts of a ready parent settle before one that is missing fails it', async () => {
  const grows = storeOf('shop/grows', [logs], READY);
  const shrinks = storeOf('shop/shrinks', [media], READY);
  const { index, server, put, expectTree } = await labWith([
    ...grows,
    ...shrinks,
  ]);
  const parents = [grows[0], shrinks[0]];
  for (const it of parents)
    await expectTree(it, { children: [{ health: 'healthy' }] });
  const seen = parents.map(() => []);
  index.onChange(({ trees }) =>
    parents.forEach((it, at) => {
      const { name, health, children } = index.tree(placeOf(it));
      const isTold = trees.some(tree => tree.name === name);
      if (isTold && children.at(-1).absence) seen[at].push(health);
    }),
  );

  put(storeOf('shop/grows', [logs, bucket('shop/next')], READY)[0]);
  await server.admin.delete(media);
  const told = ['healthy', 'degraded'];
  await until(() => expect(seen).toEqual([told, told]));
}, 30_000);

it('shows a part as unread once the right to read it is withdrawn', async () => {
  const all = storeOf(
    'shop/files',
    [bucket('shop/logs', failing('denied'))],
    READY,
  );
  const { put, expectTree } = await labWith(all);
  await expectTree(all[0], { health: 'degraded' });
  put(viewRole(GROUP));
  await expectTree(all[0], {
    health: 'healthy',
    causes: [],
    children: [{ name: 'logs', absence: 'unread', health: 'unknown' }],
  });
  put(viewRole(GROUP, CLOUD));
  await expectTree(all[0], { health: 'degraded' });
});

it('may not read ConfigMaps by default, which fails no tree', async () => {
  const settings = object('v1', 'ConfigMap', 'shop/settings');
  const files = storeOf('shop/files', [settings], READY);
  const app = webApp('shop/web', 'ConfigMap');
  const { expectTree } = await labWith([...files, app], { access: {} });
  for (const it of [files[0], app])
    await expectTree(it, {
      health: 'healthy',
      causes: [],
      children: [
        { absence: 'unread', message: expect.stringContaining('forbidden') },
      ],
    });
});

it("seeks the kinds of a definition's templates for an instance that names none", async () => {
  const definition: any = rgd('WebApp');
  definition.spec.resources = [
    { template: { apiVersion: `${CLOUD}/v1`, kind: 'Bucket' } },
    { externalRef: { apiVersion: `${CLOUD}/v1`, kind: 'Queue' } },
  ];
  const base = PLATFORM.map(it =>
    it.kind === definition.kind ? definition : it,
  );
  const app = webApp('shop/web', undefined);
  const part = madeBy(app, bucket('shop/logs', failing('denied')));
  const { asked, expectTree } = await labWith([app, part], {
    base: [...base, viewRole(CLOUD)],
  });
  await expectTree(app, {
    health: 'degraded',
    causes: [{ message: 'denied' }],
  });
  expect(asked()).not.toContain('queues');
});
