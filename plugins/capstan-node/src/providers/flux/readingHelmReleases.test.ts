import { Fleet } from './__testUtils__/Fleet';
import {
  A,
  appliedBy,
  condition,
  failed,
  gitRepository,
  helmChart,
  helmRelease,
  helmRepository,
  inventory,
  ociRepository,
  onMain,
  release,
  workload,
} from './__testUtils__/manifests';

const cart = (labels = {}) =>
  workload('shop/cart', { ...appliedBy('shop/cart', 'helm'), ...labels });
const object = (status = {}, spec = {}) =>
  helmRelease('shop/cart', { status, spec });
const fleetOf = (...objects) =>
  new Fleet([
    helmRepository('shop/ops'),
    helmChart('shop/shop-cart'),
    ...objects,
  ]);
const read = (...objects) => fleetOf(...objects).read(cart());

const LEAD =
  'Helm upgrade failed for release shop/cart with chart cart@2.0.0: ';
const GOOD = release(1, 'deployed', '1.0.0');
const BAD = release(2, 'failed', '2.0.0');
const released = error =>
  condition('Released', 'False', 'UpgradeFailed', LEAD + error);
const upgrade = (error, history = [BAD, GOOD]) =>
  object({
    conditions: [failed('UpgradeFailed', LEAD + error), released(error)],
    lastAttemptedRevision: '2.0.0',
    history,
  });

const BACK =
  'Helm rollback to previous release shop/cart.v1 with chart cart@1.0.0 succeeded';
const rolledBack = (cause, ...more) =>
  object({
    conditions: [
      ...more,
      failed('RollbackSucceeded', BACK),
      cause,
      condition('Remediated', 'True', 'RollbackSucceeded', BACK),
    ],
    lastAttemptedRevision: '2.0.0',
    history: [
      release(3, 'deployed', '1.0.0'),
      BAD,
      { ...GOOD, status: 'superseded' },
    ],
  });
const STALLED = condition(
  'Stalled',
  'True',
  'RetriesExceeded',
  'Failed to upgrade after 1 attempt(s)',
);

it('names the chart that runs, and the objects that fetch it', () =>
  expect(read(object()).status).toMatchObject({
    health: 'healthy',
    sources: [
      {
        type: 'chart',
        repository: 'charts.example.com/stable',
        path: 'cart',
        revision: '1.0.0',
      },
    ],
    chain: [
      { role: 'source', kind: 'HelmChart', source: { revision: '1.0.0' } },
      { role: 'source', kind: 'HelmRepository', name: 'ops' },
    ],
  }));

it('links a chart from Git to the commit in its version', () => {
  const sourceRef = { kind: 'GitRepository', name: 'ops' };
  const { status } = read(
    gitRepository('shop/ops'),
    object(
      {
        lastAttemptedRevision: '1.0.0+0123456789ab.2',
        history: [release(1, 'deployed', '1.0.0+0123456789ab.2')],
      },
      { chart: { spec: { chart: './charts/cart', sourceRef } } },
    ),
  );
  const url = 'https://github.com/shop/ops/commit/0123456789ab';
  expect(status.sources).toMatchObject([
    { type: 'chart', url },
    { type: 'git', path: './charts/cart', url },
  ]);
});

it('links a chart from a registry to its commit, unless a newer one has been fetched', () => {
  const digest = `sha256:${'1'.repeat(64)}`;
  const metadata = {
    'org.opencontainers.image.revision': onMain(A),
    'org.opencontainers.image.source': 'https://github.com/shop/cart',
  };
  const urlAt = ociDigest =>
    read(
      ociRepository('shop/ops', {
        status: { artifact: { revision: `1.0.0@${digest}`, metadata } },
      }),
      object(
        {
          lastAttemptedRevision: '1.0.0+111111111111',
          history: [
            release(1, 'deployed', '1.0.0+111111111111', { ociDigest }),
          ],
        },
        { chartRef: { kind: 'OCIRepository', name: 'ops' } },
      ),
    ).status.sources[0].url;
  expect(urlAt(digest)).toBe(`https://github.com/shop/cart/commit/${A}`);
  expect(urlAt(`sha256:${'2'.repeat(64)}`)).toBeUndefined();
});

it.each([
  ['context deadline exceeded', '2.0.0', undefined],
  [
    'client rate limiter Wait returned an error: rate: Wait(n=1) would exceed context deadline',
    '2.0.0',
    undefined,
  ],
  [
    "failed early due to stalled resources: [Deployment/shop/cart status: 'Failed']",
    '2.0.0',
    undefined,
  ],
  ['post-upgrade hooks failed: job check failed', '2.0.0', undefined],
  [
    'pre-upgrade hooks failed: timed out waiting for the condition',
    '1.0.0',
    'blocked',
  ],
  [
    'cannot patch "cart" with kind Deployment: admission webhook denied the request',
    '1.0.0',
    'apply',
  ],
  [
    'cannot patch "cart" with kind Deployment: failed calling webhook "a.example": context deadline exceeded',
    '1.0.0',
    'apply',
  ],
  [
    'server-side apply failed for object shop/cart apps/v1, Kind=Deployment: field is immutable',
    '1.0.0',
    'apply',
  ],
])(
  'after an upgrade ends with "%s", has %s running',
  (error, revision, stage) => {
    const { status, failure } = read(upgrade(error));
    expect(status).toMatchObject({
      health: 'degraded',
      message: LEAD + error,
      sources: [{ revision }],
    });
    expect(failure?.stage).toBe(stage);
  },
);

it('keeps the old version when a chart does not render', () =>
  expect(
    read(
      upgrade(
        'execution error at (cart/templates/a.yaml:3:4): the database is not ready',
        [GOOD],
      ),
    ),
  ).toMatchObject({
    status: { sources: [{ revision: '1.0.0' }] },
    failure: { stage: 'render' },
  }));

it('has a failed upgrade running until the next one ends, and while it is suspended', () => {
  const timedOut = upgrade('context deadline exceeded');
  const next = {
    ...timedOut.status,
    lastAttemptedRevision: '3.0.0',
    conditions: [condition('Ready', 'Unknown', 'Progressing')],
  };
  for (const objects of [
    [timedOut, object(next)],
    [object(timedOut.status, { suspend: true })],
  ])
    expect(read(...objects).status.sources).toMatchObject([
      { revision: '2.0.0' },
    ]);
  expect(read(object(next)).status.sources[0].revision).toBeUndefined();
});

it('keeps all as it is while a chart that does not render is tried again', () => {
  const fleet = fleetOf();
  const broken = upgrade('execution error at (cart/templates/a.yaml:3:4): no', [
    GOOD,
  ]);
  const before = fleet.put(broken);
  const conditions = [
    condition(
      'Reconciling',
      'True',
      'Progressing',
      "Running 'upgrade' action with timeout of 5m0s",
    ),
    condition('Ready', 'Unknown', 'Progressing'),
  ];
  expect(fleet.put(object({ ...broken.status, conditions }))).toEqual(before);
});

it("believes a workload's chart label while an upgrade runs or has half failed", () => {
  const underWay = object({
    conditions: [condition('Ready', 'Unknown', 'Progressing')],
    lastAttemptedRevision: '2.0.0',
  });
  for (const raw of [
    underWay,
    upgrade('cannot patch "cart" with kind Service: no'),
  ])
    for (const revision of ['1.0.0', '2.0.0'])
      expect(
        fleetOf(raw).read(cart({ 'helm.sh/chart': `cart-${revision}` })).status
          .sources,
      ).toMatchObject([{ revision }]);
});

describe('after a rollback', () => {
  it('gives the cause, and the version that is back', () =>
    expect(
      read(rolledBack(released('context deadline exceeded'), STALLED)),
    ).toMatchObject({
      status: {
        health: 'degraded',
        phase: 'Rolled back',
        message: `${LEAD}context deadline exceeded. ${BACK}. Flux has stopped trying.`,
        sources: [{ revision: '1.0.0' }],
      },
      failure: { stage: 'reverted' },
    }));

  it('gives a failed test as the cause', () => {
    const test = condition(
      'TestSuccess',
      'False',
      'TestFailed',
      'pod cart-test failed',
    );
    expect(read(rolledBack(test)).failure).toMatchObject({
      stage: 'reverted',
      message: expect.stringContaining('cart-test'),
    });
  });

  it('keeps all as it is while the controller looks again', () => {
    const fleet = fleetOf();
    const cause = released('context deadline exceeded');
    const before = fleet.put(rolledBack(cause, STALLED));
    const looking = condition(
      'Reconciling',
      'True',
      'Progressing',
      'Fulfilling prerequisites',
    );
    expect(fleet.put(rolledBack(cause, looking))).toEqual(before);
  });

  it('has the new chart running on a workload that a retry has reached', () => {
    const before = rolledBack(released('context deadline exceeded'));
    const conditions = [
      condition(
        'Reconciling',
        'True',
        'Progressing',
        "Running 'upgrade' action",
      ),
      condition('Ready', 'Unknown', 'Progressing'),
    ];
    const fleet = fleetOf(before, object({ ...before.status, conditions }));
    expect(
      fleet.read(cart({ 'helm.sh/chart': 'cart-2.0.0' })).status,
    ).toMatchObject({ health: 'degraded', sources: [{ revision: '2.0.0' }] });
  });

  it('stays degraded through a retry, even on a cold start', () => {
    const conditions = [
      condition('Ready', 'Unknown', 'Progressing'),
      released('context deadline exceeded'),
    ];
    expect(read(object({ conditions, failures: 1 })).status.health).toBe(
      'degraded',
    );
    expect(read(object({ conditions })).status.health).toBe('progressing');
  });
});

describe('a source', () => {
  const chart = message =>
    helmChart('shop/shop-cart', {
      status: { conditions: [failed('InvalidChartReference', message)] },
    });
  const notReady = why =>
    object({
      conditions: [
        failed(
          'SourceNotReady',
          `HelmChart 'shop/shop-cart' is not ready: ${why}`,
        ),
      ],
    });

  it('that has no such chart is the cause', () => {
    const why = "no 'cart' chart with version matching '9.x' found";
    expect(read(chart(why), notReady(why))).toMatchObject({
      status: { health: 'degraded', sources: [{ revision: '1.0.0' }] },
      failure: { blockedBy: 'the HelmChart shop/shop-cart', message: why },
    });
  });

  it('that fails behind a failing HelmChart is the cause', () => {
    const repository = helmRepository('shop/ops', {
      status: { conditions: [failed('Failed', '401 Unauthorized')] },
    });
    expect(
      read(repository, chart('no artifact'), object()).failure.message,
    ).toBe('401 Unauthorized');
  });

  it('that is still being built is no failure', () =>
    expect(
      read(notReady('latest generation of object has not been reconciled'))
        .status.health,
    ).toBe('progressing'));
});

it.each([
  ['cannot patch "cart" with kind Deployment: denied', 'apply'],
  [
    'server-side apply failed for object shop/cart apps/v1, Kind=Deployment: denied',
    'apply',
  ],
  ['pre-upgrade hooks failed: timed out waiting for the condition', 'blocked'],
  ['timeout waiting for: [Deployment/shop/cart]', undefined],
  ['error merging manifests: parsing cart/templates/a.yaml: bad', 'render'],
])('reads "%s" alike if values repeat its words', (error, stage) => {
  const words = 'patch apply object upgrade pre-upgrade timeout manifests';
  const raw = upgrade(error);
  const plain = read(raw);
  expect(plain.failure?.stage).toBe(stage);
  raw.spec.values = { words: words.split(' ') };
  const { status, failure } = read(raw);
  expect([status, failure]).toEqual([plain.status, plain.failure]);
});

it('delivers a workload that a failed upgrade meant to remove, in its own namespace', () => {
  const renamed = upgrade('pre-upgrade hooks failed: job migrate failed');
  renamed.status.inventory = inventory('Deployment/shop/basket');
  expect(read(renamed)).toMatchObject({
    status: { health: 'degraded', sources: [{ revision: '1.0.0' }] },
    isTentative: true,
  });
  const spy = { ...cart(), namespace: 'stores' };
  expect(fleetOf(renamed).read(spy)).toEqual(fleetOf().read(spy));
  const { inventory: listed } = renamed.status;
  expect(read(object({ inventory: listed }))).toHaveProperty('unmatched');
});

it.each([
  [
    n => `stat /tmp/helmchart-shop-shop-cart-${n}/source/cart: no such file`,
    'stat cart: no such file',
  ],
  [
    n => `read udp 10.1.2.3:${n}->10.96.0.10:53: i/o timeout`,
    'read udp 10.96.0.10:53: i/o timeout',
  ],
])(
  'keeps a source as it is when a retry fails alike (%#)',
  (error, message) => {
    for (const random of [40312, 51877]) {
      const conditions = [failed('Failed', error(random))];
      const chart = helmChart('shop/shop-cart', { status: { conditions } });
      expect(new Fleet().put(chart).state.message).toBe(message);
    }
  },
);
