import { Fleet } from './__testUtils__/Fleet';
import {
  A,
  appliedBy,
  B,
  condition,
  failed,
  gitRepository,
  helmChart,
  helmRelease,
  helmRepository,
  inventory,
  kustomization,
  onMain,
  workload,
} from './__testUtils__/manifests';

const UNMATCHED = { unmatched: expect.any(String) };
const NEVER_APPLIED = { inventory: undefined, lastAppliedRevision: undefined };

describe('a forged label', () => {
  it.each([
    ['lists others', kustomization, 'kustomize', {}],
    ['has applied nothing', kustomization, 'kustomize', NEVER_APPLIED],
    ['lists others', helmRelease, 'helm', {}],
    ['keeps no inventory', helmRelease, 'helm', NEVER_APPLIED],
  ])(
    'reads the same as if the object, which %s, did not exist',
    (_, make, tool, status) => {
      const spy = workload('stores/cart', appliedBy('shop/cart', tool));
      const absent = new Fleet().read(spy);
      expect(absent).toEqual(UNMATCHED);
      expect(new Fleet([make('shop/cart', { status })]).read(spy)).toEqual(
        absent,
      );
    },
  );

  it('is not believed for being beside an object with an inventory', () => {
    const fleet = new Fleet([
      kustomization('shop/apps', { status: { inventory: inventory() } }),
    ]);
    expect(fleet.read(workload('shop/cart', appliedBy('shop/apps')))).toEqual(
      UNMATCHED,
    );
  });

  it('on a Flux object gives it no parent', () => {
    const own = kustomization('shop/apps', {
      metadata: { labels: appliedBy('stores/root') },
    });
    const chainWith = (...listed) =>
      new Fleet([
        own,
        kustomization('stores/root', {
          status: { inventory: inventory(...listed) },
        }),
      ])
        .read(workload('shop/cart', appliedBy('shop/apps')))
        .status.chain.filter(it => it.role === 'parent');
    expect(chainWith('Deployment/stores/till')).toEqual([]);
    expect(chainWith('Kustomization/shop/apps')).toMatchObject([
      { name: 'root' },
    ]);
  });

  it('of a Kustomization does not hide the true one of a HelmRelease', () => {
    const labels = {
      ...appliedBy('shop/old'),
      ...appliedBy('shop/cart', 'helm'),
    };
    const fleet = new Fleet([
      kustomization('shop/old', { status: NEVER_APPLIED }),
      helmRelease('shop/cart'),
    ]);
    expect(fleet.read(workload('shop/cart', labels)).object.kind).toBe(
      'HelmRelease',
    );
  });
});

it("gives an object that claims another team's workload no say", () => {
  const fleet = new Fleet([
    kustomization('stores/apps'),
    kustomization('shop/apps'),
  ]);
  expect(fleet.read(workload('shop/cart'))).toBeUndefined();
  expect(
    fleet.read(workload('shop/cart', appliedBy('shop/apps'))).object.namespace,
  ).toBe('shop');
});

describe('without an inventory', () => {
  it.each([
    [helmRelease, 'helm'],
    [kustomization, 'kustomize'],
  ])('an object delivers only in its target namespace', (make, tool) => {
    const fleet = new Fleet([
      make('flux-system/cart', {
        spec: { targetNamespace: 'shop' },
        status: NEVER_APPLIED,
      }),
    ]);
    const readIn = namespace =>
      fleet.read(
        workload(`${namespace}/cart`, appliedBy('flux-system/cart', tool)),
      );
    expect(readIn('shop')).toMatchObject({ isTentative: true });
    expect(readIn('flux-system')).toEqual(UNMATCHED);
  });

  it('a failed first apply confirms the workload that it names', () => {
    const conditions = [
      failed(
        'ReconciliationFailed',
        'Deployment/shop/cart dry-run failed: immutable',
      ),
    ];
    const fleet = new Fleet([
      kustomization('flux-system/apps', {
        status: { ...NEVER_APPLIED, conditions },
      }),
    ]);
    const read = path =>
      fleet.read(workload(path, appliedBy('flux-system/apps')));
    expect(read('shop/cart').failure.stage).toBe('apply');
    expect(read('shop/car')).toEqual(UNMATCHED);
  });
});

describe('a source in another namespace', () => {
  const at = (namespace, commit) =>
    gitRepository(`${namespace}/ops`, {
      status: { artifact: { revision: onMain(commit) } },
    });
  const apps = (namespace, { spec = {}, ...rest } = {}) =>
    kustomization('shop/apps', {
      spec: {
        sourceRef: { kind: 'GitRepository', namespace, name: 'ops' },
        ...spec,
      },
      ...rest,
    });
  const statusOf = (...objects) =>
    new Fleet(objects).read(workload('shop/cart', appliedBy('shop/apps')))
      .status;
  const SUSPENDED = { spec: { suspend: true }, metadata: { generation: 2 } };
  const SHOWN = {
    sources: [{ repository: 'github.com/shop/ops', revision: A }],
  };

  it.each([
    [
      'has refused it',
      'flux-system',
      {
        status: {
          conditions: [
            failed(
              'AccessDenied',
              "can't access 'GitRepository/flux-system/ops'",
            ),
          ],
        },
      },
    ],
    ['has yet to see it', 'flux-system', { metadata: { generation: 2 } }],
    ['is suspended before it sees it', 'flux-system', SUSPENDED],
    [
      'stops before it checks it',
      'flux-system',
      { status: { conditions: [failed('InvalidCELExpression', 'no')] } },
    ],
    ['is only said, by a forged status, to have used it', 'stores', {}],
  ])(
    'reads as if it did not exist while the controller %s',
    (_, namespace, parts) => {
      const [before, object] = [
        kustomization('shop/apps'),
        apps(namespace, parts),
      ];
      expect(statusOf(at(namespace, B), before, object)).toEqual(
        statusOf(before, object),
      );
      expect(statusOf(at(namespace, B), object).chain).toEqual([]);
    },
  );

  it("shows in Flux's own namespace once the controller has used it, and through a suspension", () => {
    const used = [at('flux-system', B), apps('flux-system')];
    expect(statusOf(...used)).toMatchObject(SHOWN);
    expect(statusOf(...used, apps('flux-system', SUSPENDED))).toMatchObject(
      SHOWN,
    );
  });

  it('shows elsewhere to an object that has one of its commits, after it has moved on too', () => {
    const used = [at('stores', A), apps('stores', SUSPENDED)];
    expect(statusOf(...used)).toMatchObject(SHOWN);
    expect(statusOf(...used, at('stores', B))).toMatchObject(SHOWN);
  });

  it('shows for a suspended HelmRelease only if the controller made its HelmChart', () => {
    const chart = {
      spec: {
        chart: 'cart',
        sourceRef: { kind: 'HelmRepository', namespace: 'stores', name: 'ops' },
      },
    };
    const chainWith = (path, madeFor) =>
      new Fleet([
        helmRepository('stores/ops'),
        helmChart(path, { metadata: { labels: appliedBy(madeFor, 'helm') } }),
        helmRelease('shop/cart', {
          metadata: { generation: 2 },
          spec: { chart, suspend: true },
          status: { helmChart: path },
        }),
      ]).read(workload('shop/cart', appliedBy('shop/cart', 'helm'))).status
        .chain;
    expect(chainWith('stores/shop-cart', 'shop/cart')).toHaveLength(2);
    expect(chainWith('stores/stores-till', 'stores/till')).toEqual([]);
    expect(chainWith('stores/shop-cart', 'stores/till')).toEqual([]);
  });
});

describe('a message of an object that delivers to several namespaces', () => {
  const messageIn = (reason, message) =>
    new Fleet([
      kustomization('flux-system/apps', {
        status: {
          conditions: [
            failed(reason, message),
            condition('Healthy', 'False', reason, message),
          ],
        },
      }),
    ]).read(workload('shop/cart', appliedBy('flux-system/apps'))).status
      .message;

  it.each([
    [
      'ReconciliationFailed',
      'Deployment/stores/till dry-run failed (Invalid): Deployment.apps "till" is invalid',
      'An object in another namespace failed',
    ],
    [
      'ReconciliationFailed',
      'ConfigMap/stores/Till_Keys dry-run failed (Invalid): metadata.name',
      'An object in another namespace failed',
    ],
    [
      'ReconciliationFailed',
      'Namespace/stores dry-run failed: denied',
      'An object in another namespace failed',
    ],
    [
      'ReconciliationFailed',
      'Deployment/shop/cart dry-run failed: denied\nNamespace/stores created\n',
      'Deployment/shop/cart dry-run failed: denied',
    ],
    [
      'HealthCheckFailed',
      "timeout waiting for: [Deployment/stores/till status: 'InProgress', Deployment/shop/cart status: 'Failed', Kustomization/flux-system/stores status: 'Failed']",
      "timeout waiting for: Deployment/shop/cart status: 'Failed', and objects in other namespaces",
    ],
    [
      'PruneFailed',
      'delete failed, errors: Secret/stores/keys delete failed: denied;',
      'delete failed, errors: an object in another namespace failed',
    ],
  ])('%s, "%s", names only its own', (reason, message, expected) =>
    expect(messageIn(reason, message)).toBe(expected),
  );

  it("is whole if the object is in the team's own namespace", () => {
    const message = 'ConfigMap/monitoring/cart dry-run failed: denied';
    const conditions = [failed('ReconciliationFailed', message)];
    const fleet = new Fleet([
      kustomization('shop/cart', { status: { conditions } }),
    ]);
    const cart = workload('shop/cart', appliedBy('shop/cart'));
    expect(fleet.read(cart).status.message).toBe(message);
  });
});

describe('a workload with an owner', () => {
  const kafka = {
    group: 'kafka.strimzi.io',
    kind: 'Kafka',
    name: 'bus',
    uid: 'bus',
  };
  const broker = (labels = {}, controller = kafka) =>
    workload('shop/bus-broker', labels, { controller });
  const listing = path =>
    kustomization(path, {
      status: { inventory: inventory('Kafka/shop/bus', 'ConfigMap/shop/bus') },
    });

  it('has the delivery of a workload that owns it', () => {
    const fleet = new Fleet([kustomization('flux-system/apps')]);
    fleet.workloads.push(workload('shop/cart', appliedBy('flux-system/apps')));
    const owner = {
      group: 'apps',
      kind: 'Deployment',
      name: 'cart',
      uid: 'shop/cart',
    };
    expect(fleet.read(broker({}, owner)).object.name).toBe('apps');
    expect(
      fleet.read(broker({}, { ...owner, uid: 'earlier' })),
    ).toBeUndefined();
  });

  it('has that of a custom resource, whose labels it has copied or not', () => {
    expect(
      new Fleet([listing('infra/apps')]).read(broker(appliedBy('infra/apps')))
        .object.name,
    ).toBe('apps');
    expect(
      new Fleet([listing('flux-system/apps')]).read(broker()).object.name,
    ).toBe('apps');
  });

  it("is not claimed by another team's inventory, nor through a built-in kind", () => {
    expect(new Fleet([listing('stores/apps')]).read(broker())).toBeUndefined();
    const configMap = { ...kafka, group: '', kind: 'ConfigMap' };
    expect(
      new Fleet([listing('flux-system/apps')]).read(broker({}, configMap)),
    ).toBeUndefined();
  });
});

describe('a hub', () => {
  const remote = (path, kubeConfig) =>
    kustomization(path, { spec: { kubeConfig } });
  const destinations = [
    { namespace: 'fleet', secretName: 'spokes', cluster: 'staging' },
    {
      namespace: 'fleet',
      secretName: 'spokes',
      key: 'prod',
      cluster: 'production',
    },
    { namespace: 'fleet', configMapName: 'spokes', cluster: 'edge' },
  ];

  it.each([
    ['fleet/apps', { secretRef: { name: 'spokes' } }, ['staging']],
    [
      'fleet/apps',
      { secretRef: { name: 'spokes', key: 'prod' } },
      ['production'],
    ],
    ['fleet/apps', { configMapRef: { name: 'spokes' } }, ['edge']],
    ['fleet/apps', { secretRef: { name: 'other' } }, []],
    ['stores/apps', { secretRef: { name: 'spokes' } }, []],
    ['fleet/apps', undefined, ['hub']],
  ])(
    'joins %s with the kubeConfig %j to workloads in %j',
    (path, kubeConfig, expected) => {
      const fleet = new Fleet([], [{ cluster: 'hub', destinations }]);
      fleet.putIn('hub', remote(path, kubeConfig));
      const joined = ['hub', 'staging', 'production', 'edge'].filter(
        cluster =>
          fleet.read(workload('shop/cart', appliedBy(path), { cluster }))
            .cluster === 'hub',
      );
      expect(joined).toEqual(expected);
    },
  );

  it('is the parent of a HelmRelease that it applied to another cluster', () => {
    const fleet = new Fleet(
      [
        helmRelease('shop/cart', {
          metadata: { labels: appliedBy('fleet/apps') },
        }),
      ],
      [{ cluster: 'hub', destinations }],
    );
    const parent = remote('fleet/apps', { secretRef: { name: 'spokes' } });
    parent.status.inventory = inventory('HelmRelease/shop/cart');
    fleet.putIn('hub', parent, gitRepository('fleet/ops'));
    const { chain } = fleet.read(
      workload('shop/cart', appliedBy('shop/cart', 'helm')),
    ).status;
    expect(chain.slice(-2)).toMatchObject([
      { role: 'parent', cluster: 'hub', source: { revision: A } },
      { role: 'source', cluster: 'hub', health: 'healthy' },
    ]);
  });
});
