import type {
  AuditorService,
  LoggerService,
} from '@backstage/backend-plugin-api';
import type {
  ClusterRequest,
  MirrorChange,
  StoppableKind,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  stringAt,
  type Fields,
  type KindSpec,
  type KubeObject,
} from '@capstan-gitops/core';
import { parseKatalog } from '@capstan-gitops/core/forms';
import { TargetController } from './TargetController';

jest.mock('node:timers/promises', () => ({
  ...jest.requireActual('node:timers/promises'),
  setImmediate: async () => {},
}));

const SHOP = {
  metadata: { namespace: 'retail', name: 'cart', uid: 'u1' },
  spec: { home: 'elsewhere' },
};

/** A stand-in for a cluster with one Shop and at most one ConfigMap, under a clock that tests move. */
function start(
  entry: string,
  options: { namespaced?: boolean; admit?(object: Fields): Fields } = {},
) {
  const { namespaced = true, admit = it => it } = options;
  const [target] = parseKatalog(
    'katalog.yaml',
    `{apiVersion: orkestra.orkspace.io/v1, kind: Katalog, spec: {crds: {shop: {
      apiTypes: {group: a.dev, version: v1, kind: Shop, plural: shops},
      namespaced: ${namespaced}, operatorBox: ${entry}}}}}`,
  ).targets;
  const shop = {
    ...SHOP,
    metadata: { ...SHOP.metadata, namespace: namespaced ? 'retail' : '' },
  };
  const objects = new Map<string, Fields | undefined>([['shops', shop]]);
  const publishers = new Map<string, () => void>();
  const state = { source: 'live', isElected: true, writes: [] as string[] };
  const put = (object: Fields | undefined) => {
    objects.set('configmaps', object);
    publishers.get('configmaps')?.();
  };

  function watchIn<T extends KubeObject>(cluster: string, spec: KindSpec<T>) {
    let held: T | undefined;
    const listeners: ((change: MirrorChange<T>) => void)[] = [];
    const publish = () => {
      const [before, raw] = [held, objects.get(spec.plural)];
      held = raw && spec.project(raw);
      if (!before && !held) return;
      for (const listener of listeners)
        listener({ cluster, before, after: held });
    };
    publishers.set(spec.plural, publish);
    publish();
    return {
      get: () => held,
      entries: () => (held ? [{ cluster, object: held }] : []),
      sources: () => [{}],
      sourceOf: () => ({ state: state.source }),
      stop() {},
      subscribe(listener: (change: MirrorChange<T>) => void) {
        listeners.push(listener);
        if (held) listener({ cluster, after: held });
      },
    } as unknown as StoppableKind<T>;
  }
  async function request(_: string, { method, path, body }: ClusterRequest) {
    const plural = path.includes('/shops/') ? 'shops' : 'configmaps';
    if (method !== 'GET') state.writes.push(stringAt(body, 'reason') ?? method);
    if (method === 'PATCH') put(admit(body as Fields));
    if (method === 'DELETE') put(undefined);
    const isMissing = method === 'GET' && !objects.get(plural);
    return { status: isMissing ? 404 : 200, body: objects.get(plural) };
  }
  const controller = new TargetController(target, 'lab', {
    config: { workloads: { annotationPrefix: 'farm.io' } },
    auditor: {
      createEvent: async () => ({ success: jest.fn(), fail: jest.fn() }),
    } satisfies AuditorService,
    logger: { warn: jest.fn() } as unknown as LoggerService,
    mirror: { watchIn, request },
    lease: {
      async transaction() {
        if (!state.isElected) throw new Error('replaced');
      },
    },
  });
  return {
    state,
    drift: () => put({ ...objects.get('configmaps'), data: { a: 'changed' } }),
    async writesWithin(seconds: number) {
      controller.follows(target);
      await jest.advanceTimersByTimeAsync(seconds * 1000);
      return state.writes.splice(0);
    },
  };
}

const PLAIN = '{onReconcile: {configMaps: [{data: {a: b}}]}}';

beforeEach(() => jest.useFakeTimers({ now: new Date('2026-03-04T08:58:30Z') }));
afterEach(() => jest.useRealTimers());

it('follows the clock with no other change', async () => {
  const { writesWithin } = start(
    '{onReconcile: {configMaps: [{when: [{cron: "0 9 * * *", duration: 2m}]}]}}',
  );
  expect(await writesWithin(89)).toEqual([]);
  expect(await writesWithin(2)).toEqual(['PATCH']);
  expect(await writesWithin(118)).toEqual([]);
  expect(await writesWithin(2)).toEqual(['DELETE']);
});

it('waits while a source is not live, or another replica is elected', async () => {
  const { state, writesWithin } = start(PLAIN);
  state.source = 'stale';
  expect(await writesWithin(100)).toEqual([]);
  Object.assign(state, { source: 'live', isElected: false });
  expect(await writesWithin(5)).toEqual([]);
  state.isElected = true;
  expect(await writesWithin(60)).toEqual(['PATCH']);
});

it('does not fight a webhook that changes what it writes', async () => {
  const admit = (object: Fields) => ({ ...object, data: { a: 'admitted' } });
  expect(await start(PLAIN, { admit }).writesWithin(600)).toEqual(['PATCH']);
});

it('slows down when something keeps changing a child', async () => {
  const { drift, writesWithin } = start(PLAIN);
  const writes = await writesWithin(1);
  for (let count = 0; count < 20; count++) {
    drift();
    writes.push(...(await writesWithin(1)));
  }
  expect(writes).toEqual([...Array(7).fill('PATCH'), 'Contested']);
  expect(await writesWithin(120)).toEqual(['PATCH', 'Reconciled']);
});

it('never updates a child of onCreate', async () => {
  const { drift, writesWithin } = start(
    PLAIN.replace('onReconcile', 'onCreate'),
  );
  expect(await writesWithin(1)).toEqual(['PATCH']);
  drift();
  expect(await writesWithin(120)).toEqual([]);
});

it.each([
  ['fixed', 'PATCH'],
  ['{{ .spec.home }}', 'Invalid'],
])(
  "with the namespace %s for a cluster-scoped resource's child: %s",
  async (namespace, write) => {
    const entry = `{onReconcile: {configMaps: [{namespace: '${namespace}'}]}}`;
    expect(await start(entry, { namespaced: false }).writesWithin(5)).toEqual([
      write,
    ]);
  },
);
