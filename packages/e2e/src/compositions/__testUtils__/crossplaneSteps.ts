import { namespaceNamed, waitFor } from '@capstan-gitops/devcluster';
import { legacySample, MODERN_SAMPLE, xrd } from './crossplaneSample';
import { GROUP, image, instance, owned } from './sample';
import { HOLD, type Lab, PROBE, type Step } from './story';

const READY = /Ready=True\/Available (\S+ )?Synced=True\/\w+( |$)/;
const CREATING = /Ready=False\/Creating (\S+ )?Synced=True\/\w+( |$)/;
const WAITING = /Ready=False\/(Waiting|Creating) (\S+ )?Synced=True\/\w+( |$)/;
const FAILED = /Synced=False\/ReconcileError( |$)/;
const PAUSED = /Synced=False\/ReconcilePaused/;
const ESTABLISHED = /Established=True/;

const definition = (plural: string) =>
  `CompositeResourceDefinition ${plural}.${GROUP}`;

const BUCKET = 'NopResource orders/bucket';
const orders = (spec: object) =>
  instance('Database', 'shop/orders', {
    compositeDeletePolicy: 'Foreground',
    ...spec,
  });
const order = (spec: object) => (lab: Lab) => lab.admin.apply(orders(spec));

const pause = (lab: Lab, key: string, paused: 'true' | null) =>
  lab.admin.patch(lab.seen(key), {
    metadata: { annotations: { 'crossplane.io/paused': paused } },
  });

/** The garbage collector learns of new kinds every half minute. Until then it holds back no owner. */
async function untilGarbageIsCollected({ admin }: Lab) {
  const orphan = instance('XBackup', PROBE);
  const uid = '00000000-0000-0000-0000-000000000000';
  Object.assign(orphan.metadata, {
    annotations: { 'crossplane.io/paused': 'true' },
    ownerReferences: [{ apiVersion: 'v1', kind: 'Namespace', name: 'x', uid }],
  });
  await admin.apply(orphan);
  await waitFor(async () => !(await admin.find(orphan)), { timeoutMs: 90_000 });
}

const ALL_READY = {
  'Database orders': READY,
  'XDatabase orders': READY,
  'NopResource orders/server': READY,
  'XBackup orders/backup': READY,
  [BUCKET]: READY,
};

const NONE_READY = {
  ...ALL_READY,
  'Database orders': WAITING,
  'XDatabase orders': CREATING,
  'XBackup orders/backup': CREATING,
};

const CREATING_BUCKET = { bucketReady: 'False', bucketReason: 'Creating' };

const claimSteps = (major: 1 | 2): Step[] => [
  {
    name: 'defined',
    act: ({ admin }) =>
      admin.apply([
        owned('shop', 'retail'),
        owned('edge', 'platform'),
        ...legacySample(major),
        ...(major === 2 ? MODERN_SAMPLE : []),
      ]),
    until: {
      [definition('xdatabases')]: /Established=True.*Offered=True/,
      [definition('xbackups')]: ESTABLISHED,
      ...(major === 2 && {
        [definition('apps')]: ESTABLISHED,
        [definition('networks')]: ESTABLISHED,
      }),
    },
  },
  {
    name: 'provider error',
    act: order(CREATING_BUCKET),
    until: { ...NONE_READY, [BUCKET]: /Synced=False.* warned/ },
  },
  {
    name: 'provider recovered',
    act: ({ admin }) => admin.apply(namespaceNamed('vault')),
    until: { ...NONE_READY, [BUCKET]: CREATING },
  },
  { name: 'ready', act: order({}), until: ALL_READY },
  {
    name: 'provider error while ready',
    act: order({ vault: 'nowhere' }),
    until: { ...ALL_READY, [BUCKET]: /Ready=True.*Synced=False/ },
  },
  {
    name: 'unavailable',
    act: order({ bucketReady: 'False', bucketReason: 'Unavailable' }),
    until: { ...NONE_READY, [BUCKET]: /Unavailable Synced=True/ },
  },
  { name: 'ready again', act: order({}), until: ALL_READY },
  {
    name: 'bucket paused',
    act: lab => pause(lab, BUCKET, 'true'),
    until: { ...ALL_READY, [BUCKET]: PAUSED },
  },
  {
    name: 'claim paused',
    async act(lab) {
      await pause(lab, BUCKET, null);
      await pause(lab, 'Database orders', 'true');
    },
    until: { ...ALL_READY, 'Database orders': PAUSED },
  },
  {
    name: 'resumed',
    act: lab => pause(lab, 'Database orders', null),
    until: ALL_READY,
  },
  {
    name: 'no matching Composition',
    act: ({ admin }) =>
      admin.apply(
        instance('Database', 'shop/ledger', {
          compositionSelector: { matchLabels: { cloud: 'none' } },
        }),
      ),
    until: { 'Database ledger': WAITING, 'XDatabase ledger': FAILED },
  },
  {
    name: 'stuck deletion',
    async act(lab) {
      const { admin, seen } = lab;
      await untilGarbageIsCollected(lab);
      const { finalizers } = seen(BUCKET).metadata as any;
      const metadata = { finalizers: [...finalizers, HOLD] };
      await admin.patch(seen(BUCKET), { metadata });
      await admin.delete(seen('Database ledger'));
      await admin.delete(seen('Database orders'));
    },
    until: {
      'Database ledger': null,
      'XDatabase ledger': null,
      'Database orders': /^deleting .*Deleting/,
      'XDatabase orders': /^deleting/,
      'NopResource orders/server': null,
      'XBackup orders/backup': /^deleting/,
      [BUCKET]: /^deleting/,
    },
  },
  {
    name: 'deleted',
    act: ({ admin, seen }) =>
      admin.patch(seen(BUCKET), { metadata: { finalizers: null } }),
    until: Object.fromEntries(Object.keys(ALL_READY).map(key => [key, null])),
  },
  {
    name: 'definitions refused',
    act: ({ admin }) =>
      admin.apply([
        // The API server refuses its CRD, as an array needs `items`.
        xrd('XQueue', { topics: { type: 'array' } }, { claim: 'Queue' }),
        // Its claim's name is another definition's.
        xrd('XRival', {}, { claim: 'Database' }),
      ]),
    until: {
      [definition('xqueues')]: /warned:EstablishComposite/,
      [definition('xrivals')]: /Established=True.*warned:OfferClaim/,
    },
  },
  {
    name: 'package missing',
    act: ({ crossplane }) =>
      crossplane.install({
        kind: 'Provider',
        name: 'provider-absent',
        version: 'v1.0.0',
      }),
    until: { 'Provider provider-absent': /Healthy=False.* warned/ },
  },
];

const app = (name: string, spec: object) => (lab: Lab) =>
  lab.admin.apply(instance('App', `shop/${name}`, spec));

const MODERN_STEPS: Step[] = [
  {
    name: 'namespaced and cluster-scoped',
    act: ({ admin }) =>
      admin.apply([instance('App', 'shop/cart'), instance('Network', 'core')]),
    until: {
      'App cart': READY,
      'Deployment cart/server': /^1\/1/,
      'Network core': READY,
    },
  },
  {
    name: 'crashing',
    act: app('search', { image: image('crashing') }),
    until: {
      'App search': CREATING,
      'Deployment search/server': /^0\/1 available CrashLoopBackOff/,
    },
  },
  {
    name: 'part refused',
    act: app('banner', { port: 99999 }),
    until: { 'App banner': /Synced=False.* warned/ },
  },
  {
    name: 'change refused',
    act: app('cart', { port: 99999 }),
    until: { 'App cart': /Synced=False.* warned/ },
  },
  {
    name: 'mended',
    async act(lab) {
      for (const name of ['cart', 'banner']) await app(name, {})(lab);
      await lab.admin.delete(lab.seen('App search'));
    },
    until: {
      'App cart': READY,
      'App banner': READY,
      'App search': null,
      'Deployment search/server': null,
    },
  },
];

const FUNCTION_STEPS: Step[] = [
  {
    name: 'function down',
    async act({ admin, crossplane }) {
      await crossplane.stopFunction();
      await admin.apply(instance('XBackup', 'archive'));
    },
    until: { 'XBackup archive': /warned:ComposeResources/ },
  },
  {
    name: 'function back',
    act: ({ crossplane }) => crossplane.startFunction(),
    until: { 'XBackup archive': READY },
  },
];

export const crossplaneSteps = (major: 1 | 2): Step[] => [
  ...claimSteps(major),
  ...(major === 2 ? MODERN_STEPS : []),
  ...FUNCTION_STEPS,
];
