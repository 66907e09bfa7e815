import fc from 'fast-check';
import {
  clientOf,
  clusterOf,
  crd,
  grant,
  hook,
  object,
  running,
} from './__testUtils__/cluster';
import { chooseEntities } from './entities/choose';
import { rememberCrd } from './entities/remember';

const NAME = 'widgets.acme.io';
const STATUS = { apiGroups: ['acme.io'], resources: ['widgets/status'] };
const HELM = {
  'meta.helm.sh/release-name': 'acme',
  'meta.helm.sh/release-namespace': 'helm',
};
const PART_OF = { 'app.kubernetes.io/part-of': 'suite' };
const EXTENSION = {
  'olm.operatorframework.io/owner-kind': 'ClusterExtension',
  'olm.operatorframework.io/owner-name': 'ext',
};

const csv = (path: string, spec = {}, metadata = {}) =>
  object(
    'ClusterServiceVersion',
    path,
    {
      spec: { customresourcedefinitions: { owned: [{ name: NAME }] }, ...spec },
    },
    metadata,
  );

function verdict(objects, known = undefined) {
  const [{ operator, evidence }] = clusterOf(objects, known).offers;
  return `${operator.id} ${evidence.type}`;
}

const widgets = crd(
  NAME,
  'Widget',
  { conversion: { webhook: { clientConfig: clientOf('a/converter') } } },
  { annotations: HELM, labels: PART_OF },
);
const LADDER = [
  ['packaged olm', [csv('a/packaged.v1.2.3')]],
  [
    'writer status-writer',
    [...running('a/writer'), ...grant('a/writer', STATUS)],
  ],
  ['converter conversion-webhook', running('a/converter')],
  [
    'guard admission-webhook',
    [...running('a/guard'), hook('a/guard', ['acme.io'])],
  ],
  ['acme helm', running('helm/controller', { annotations: HELM })],
  ['suite labels', running('a/manager', { labels: PART_OF })],
  ['acme.io group', []],
];

describe('attribution', () => {
  it('takes the strongest evidence, in whatever order objects come', () => {
    LADDER.forEach(([expected], index) => {
      const objects = LADDER.slice(index).flatMap(([, rung]) => rung);
      const orders = fc.sample(
        fc.shuffledSubarray(objects, { minLength: objects.length }),
        { seed: 5, numRuns: 10 },
      );
      for (const order of orders)
        expect(verdict([widgets, ...order])).toBe(expected);
    });
  });

  it('settles ties between rivals the same way in any order', () => {
    const rivals = [
      crd('gears.acme.io', 'Gear'),
      csv('b/one.v1.9.0', { version: '1.9.0', displayName: 'Old' }),
      csv('b/one.v1.10.0', { version: '1.10.0', displayName: 'New' }),
      csv('a/two.v1.0.0'),
      ...['a/x', 'b/y', 'b/z'].flatMap(path => [
        ...running(path),
        ...grant(path, { apiGroups: ['acme.io'], resources: ['*'] }),
      ]),
    ];
    const { offers } = clusterOf([widgets, ...rivals]);
    expect(offers.map(it => it.operator.title)).toEqual(['New', 'x']);
    fc.assert(
      fc.property(
        fc.shuffledSubarray(rivals, { minLength: rivals.length }),
        order => expect(clusterOf([widgets, ...order]).offers).toEqual(offers),
      ),
      { seed: 5 },
    );
  });

  it.each([
    ['a rule for all groups', grant('a/x', { ...STATUS, apiGroups: ['*'] })],
    ['a read-only rule', grant('a/x', { ...STATUS, verbs: ['get'] })],
    [
      'the right to edit instances',
      grant('a/x', { ...STATUS, resources: ['widgets'] }),
    ],
    [
      'a role for users',
      grant('a/x', STATUS, {
        labels: { 'rbac.authorization.k8s.io/aggregate-to-edit': 'true' },
      }),
    ],
    ['a webhook for all groups', [hook('a/x', ['*'])]],
    [
      'a policy engine',
      [...running('k/kyverno'), hook('k/kyverno', ['acme.io'])],
    ],
    ['a copy', [csv('a/x.v1.0.0', {}, { labels: { 'olm.copiedFrom': 'b' } })]],
  ])('is not misled by %s', (_, objects) => {
    expect(verdict([crd(NAME, 'Widget'), running('a/x'), objects])).toBe(
      'acme.io group',
    );
  });

  it('falls back on the right to edit instances that have no status', () => {
    const plain = crd(NAME, 'Widget', { versions: [{ name: 'v1' }] });
    const rights = grant('a/x', { ...STATUS, resources: ['widgets'] });
    expect(verdict([plain, running('a/x'), rights])).toBe('x status-writer');
  });

  it("prefers a cluster-wide binding to a tenant's", () => {
    expect(
      verdict([
        widgets,
        running('a/fake-operator'),
        grant('a/fake-operator', STATUS, { local: true }),
        running('z/real'),
        grant('z/real', STATUS),
      ]),
    ).toBe('real status-writer');
  });

  it('names a package after its Subscription, its label or its ClusterExtension', () => {
    const subscription = object('Subscription', 'a/any', {
      spec: { name: 'etcd' },
      status: { installedCSV: 'etcdoperator.v0.9.4' },
    });
    const labels = { 'operators.coreos.com/store.a': '' };
    const extension = object('ClusterExtension', 'ext', {
      spec: { source: { catalog: { packageName: 'strimzi-kafka-operator' } } },
    });
    expect([
      verdict([widgets, csv('a/etcdoperator.v0.9.4'), subscription]),
      verdict([widgets, csv('a/etcdoperator.v0.9.4', {}, { labels })]),
      verdict([crd(NAME, 'Widget', {}, { labels: EXTENSION }), extension]),
    ]).toEqual(['etcd olm', 'store olm', 'strimzi cluster-extension']);
  });

  it.each([
    ['argoproj.io', 'ApplicationSet', 'argo-cd well-known'],
    ['argoproj.io', 'ClusterAnalysisTemplate', 'argo-rollouts well-known'],
    ['argoproj.io', 'CronWorkflow', 'argo-workflows well-known'],
    ['argoproj.io', 'Sensor', 'argo-events well-known'],
    ['argoproj.io', 'Novelty', 'argoproj.io group'],
    ['kyverno.io', 'Policy', 'kyverno well-known'],
    ['notkyverno.io', 'Policy', 'notkyverno.io group'],
    ['trust.cert-manager.io', 'Bundle', 'trust-manager well-known'],
    ['acme.io', 'Widget', 'ours well-known'],
  ])('knows %s %s as %s', (group, kind, expected) => {
    const known = [{ id: 'ours', title: 'Ours', groups: ['*.acme.io'] }];
    expect(verdict([crd(`things.${group}`, kind)], known)).toBe(expected);
  });

  it("does not take those who edit a well-known operator's kinds for it", () => {
    const routes = crd('virtualservices.networking.istio.io', 'VirtualService');
    const all = { apiGroups: ['networking.istio.io'], resources: ['*'] };
    const flagger = [routes, running('f/flagger'), grant('f/flagger', all)];
    expect(verdict(flagger)).toBe('istio well-known');
    expect(
      clusterOf([...flagger, running('m/istiod'), grant('m/istiod', all)])
        .offers,
    ).toMatchObject([
      { operator: { id: 'istio' }, managers: [{ name: 'istiod' }] },
    ]);
  });
});

describe('entities', () => {
  const known = (id: string, evidence: string, count = 1) =>
    Array.from({ length: count }, (_, index) => ({
      cluster: 'a',
      name: `k${index}.${id}.io`,
      group: `${id}.io`,
      operator: { id },
      evidence,
    }));
  const crds = [
    ...known('cloud', 'status-writer', 1000),
    ...known('small', 'olm', 2),
    ...known('stray', 'group'),
  ];
  const choose = settings => {
    const { apis, operators, notices } = chooseEntities(crds, {
      excludedGroups: [],
      maxApis: 200,
      catalogNamespace: 'default',
      ...settings,
    });
    const leftOut = /(\d+) CRDs are not in/.exec(notices.join())?.[1] ?? 0;
    return [[...operators.keys()], apis.size, Number(leftOut)];
  };

  it('are few by default, and never more than the limit', () => {
    expect(choose({})).toEqual([['small'], 2, 0]);
    expect(choose({ groups: ['*'] })).toEqual([
      ['stray', 'small', 'cloud'],
      200,
      803,
    ]);
    expect(choose({ groups: ['s*'], excludedGroups: ['small.io'] })).toEqual([
      ['stray'],
      1,
      0,
    ]);
  });

  it('are never left out without a word', () => {
    const settings = {
      excludedGroups: [],
      maxApis: 1,
      catalogNamespace: 'default',
    };
    expect(chooseEntities(crds, settings).notices).toEqual([
      expect.stringContaining(
        'cloud is not in the catalog, because it has more than 50 CRDs',
      ),
      expect.stringContaining('capstan.operators.maxApis is 1'),
    ]);
  });

  it('rest on evidence that cannot be read, until stronger turns up', () => {
    const [[stored], [weaker], [stronger]] = [
      known('x', 'status-writer'),
      known('y', 'group'),
      known('z', 'olm'),
    ];
    const after = (found, unread: string) =>
      rememberCrd(found, stored, topic => topic === unread).operator.id;
    expect([
      after(weaker, 'roles'),
      after(weaker, 'webhooks'),
      after(stronger, 'roles'),
    ]).toEqual(['x', 'y', 'z']);
  });
});
