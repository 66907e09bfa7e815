import { SPECS, object } from './__testUtils__/cluster';
import { instanceKind } from './kinds/instances';
import { InstanceIndex } from './links/InstanceIndex';

const LABEL = 'app.kubernetes.io/instance';
const CART = 'component:default/cart';
const spec = instanceKind({ kind: 'Widget', group: 'g' }, 'v1', {
  annotationPrefix: 'farm.io',
  instanceLabelKeys: [LABEL],
});
const tracked = (target: string, more = {}) => ({
  annotations: {
    'argocd.argoproj.io/tracking-id': `shop:${target.startsWith('Deployment') ? 'apps' : 'g'}/${target}`,
    ...more,
  },
});
const ownedBy = (uid: string) => ({ ownerReferences: [{ uid }] });
const labelled = { labels: { [LABEL]: 'shop' } };
const trackedCart = tracked('Deployment:shop/cart');

function linksOf(
  workloadMetadata,
  path: string,
  metadata,
  isConfirmed: boolean,
) {
  const index = new InstanceIndex(
    { instanceLabelKeys: [LABEL], extraKinds: [] },
    () => isConfirmed,
  );
  const instance = spec.project(object('Widget', path, {}, metadata));
  const keys = instance ? index.add({ cluster: 'a', crd: 'w', instance }) : [];
  const workloads = [
    {
      object: {
        cluster: 'a',
        namespace: 'shop',
        kind: 'Deployment',
        name: 'cart',
      },
      workload: SPECS.find(it => it.kind === 'Deployment').project(
        object('Deployment', 'shop/cart', {}, workloadMetadata),
      ),
    },
  ];
  const links = index.linkedTo(CART, workloads).map(tie => tie.linkedBy);
  // Whatever is tied must share a key, or its changes would go unnoticed.
  const isHeard = index.keysOf(CART, workloads).some(key => keys.includes(key));
  return isHeard ? links.join() : '';
}

it.each([
  [
    'annotation',
    {},
    'x/w',
    { annotations: { 'Farm.io/Component': 'Cart\r\n' } },
    false,
  ],
  [
    '',
    {},
    'x/w',
    { annotations: { 'farm.io/component': 'cart', 'farm.io/ignore': 'true' } },
    false,
  ],
  ['owns-workload', ownedBy('Widget w'), 'w', {}, false],
  ['', ownedBy('Widget other/w'), 'other/w', {}, false],
  ['owned-by-workload', {}, 'shop/w', ownedBy('Deployment shop/cart'), false],
  ['', {}, 'other/w', ownedBy('Deployment shop/cart'), false],
  ['argo-application', trackedCart, 'shop/w', tracked('Widget:shop/w'), false],
  ['', trackedCart, 'shop/copy', tracked('Widget:shop/w'), true],
  [
    '',
    trackedCart,
    'shop/w',
    tracked('Widget:shop/w', { 'farm.io/component': 'till' }),
    true,
  ],
  ['', trackedCart, 'other/w', tracked('Widget:other/w'), false],
  ['argo-application', trackedCart, 'other/w', tracked('Widget:other/w'), true],
  ['', labelled, 'shop/w', labelled, false],
  ['argo-application', labelled, 'shop/w', labelled, true],
  ['', labelled, 'other/w', labelled, true],
])(
  'gives %j for a workload %j and %s %j (Application: %s)',
  (expected, ...rest) => {
    expect(linksOf(...rest)).toBe(expected);
  },
);
