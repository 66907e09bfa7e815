import { applicationKind, trackedNames } from './applications';
import { confirmedApplication, deploysTo } from './tracking';

const [A, B, C] = ['a', 'b', 'c'].map(letter => letter.repeat(40));
const repoURL = 'https://bot:hunter2@github.com/shop/ops.git';
const app = (spec, status = {}, metadata = {}) =>
  applicationKind.project({
    metadata: { name: 'shop', namespace: 'argocd', ...metadata },
    spec,
    status,
  });

describe('what an Application deployed', () => {
  it('is the last successful sync, not what was compared or failed', () => {
    const { state } = app(
      { source: { repoURL: 'https://github.com/shop/moved' } },
      {
        sync: { status: 'OutOfSync', revision: C },
        history: [
          { revision: B },
          {
            revision: A,
            source: { repoURL, path: 'cart' },
            deployedAt: '2026-01-01T00:00:00Z',
          },
        ],
        operationState: {
          phase: 'Failed',
          message: `cannot fetch ${repoURL}`,
          syncResult: { revision: C },
        },
      },
    );
    expect(state).toMatchObject({
      deployedAt: '2026-01-01T00:00:00Z',
      error: { message: 'cannot fetch https://github.com/shop/ops.git' },
      sources: [
        {
          type: 'git',
          repository: 'github.com/shop/ops',
          path: 'cart',
          shortRevision: 'aaaaaaa',
          url: `https://github.com/shop/ops/commit/${A}`,
        },
      ],
    });
    expect(JSON.stringify(state)).not.toContain('hunter2');
  });

  it('is the compared revision only when in sync with no record', () => {
    const revisionIf = status =>
      app({ source: { repoURL } }, { sync: { status, revision: A } }).state
        .sources[0].revision;
    expect(['Synced', 'OutOfSync'].map(revisionIf)).toEqual([A, undefined]);
  });

  it('pairs several sources with their revisions, and links no chart', () => {
    const sources = [
      { repoURL: 'charts.example.com/stable', chart: 'cart' },
      { repoURL, ref: 'values' },
    ];
    expect(
      app({ sources }, { history: [{ revisions: ['1.2.3', B] }] }).state
        .sources,
    ).toEqual([
      {
        type: 'chart',
        repository: 'charts.example.com/stable',
        path: 'cart',
        revision: '1.2.3',
        shortRevision: '1.2.3',
      },
      expect.objectContaining({
        url: `https://github.com/shop/ops/commit/${B}`,
      }),
    ]);
  });

  it('names the dry commit only if its hydration is the deployed one', () => {
    const revisionsIf = hydratedSHA =>
      app(
        {
          sourceHydrator: {
            drySource: { repoURL },
            syncSource: { path: 'out' },
          },
        },
        {
          history: [{ revision: B }],
          sourceHydrator: {
            lastSuccessfulOperation: { drySHA: A, hydratedSHA },
          },
        },
      ).state.sources.map(({ type, revision }) => [type, revision]);
    expect(revisionsIf(B)).toEqual([
      ['dry', A],
      ['hydrated', B],
    ]);
    expect(revisionsIf(C)).toEqual([
      ['dry', undefined],
      ['hydrated', B],
    ]);
  });

  it('takes errors, but not warnings, from the conditions', () => {
    const errorOf = type =>
      app({}, { conditions: [{ type, message: 'why' }] }).state.error?.message;
    expect(['ComparisonError', 'OrphanedResourceWarning'].map(errorOf)).toEqual(
      ['why', undefined],
    );
  });
});

describe("finding a workload's Application", () => {
  const instances = [
    {
      cluster: 'hub',
      destinations: [
        { server: 'https://10.0.0.1', cluster: 'prod' },
        { name: 'eu', cluster: 'prod' },
        { name: 'prod', cluster: 'legacy' },
      ],
    },
  ];

  it.each([
    ['prod', { server: 'https://kubernetes.default.svc' }, true],
    ['hub', { server: 'https://kubernetes.default.svc' }, false],
    ['prod', { name: 'in-cluster' }, true],
    ['hub', { server: 'https://Prod.example:443/' }, true],
    ['hub', { server: 'https://10.0.0.1/' }, true],
    ['other', { server: 'https://10.0.0.1' }, false],
    ['hub', { name: 'eu' }, true],
    ['other', { name: 'prod' }, true],
    ['hub', { name: 'prod' }, false],
    ['prod', {}, false],
  ])('from %s, %j is prod: %s', (cluster, destination, expected) => {
    const held = { cluster, application: app({ destination }) };
    expect(
      deploysTo(held, { name: 'prod', url: 'https://prod.example' }, instances),
    ).toBe(expected);
  });

  it("keeps the short name for Argo CD's own namespace", () => {
    const status = { controllerNamespace: 'argocd' };
    expect(trackedNames(app({}, status))).toContain('shop');
    expect(trackedNames(app({}, status, { namespace: 'team' }))).toEqual([
      'team_shop',
    ]);
  });

  const object = {
    cluster: 'prod',
    namespace: 'shop',
    group: 'apps',
    kind: 'Deployment',
    name: 'cart',
  };
  const listed = { ...object };
  const pruned = { ...listed, requiresPruning: true };

  it.each([
    ['annotation', 'other', [listed], true],
    ['annotation', 'shop', [], true],
    ['annotation', 'other', [], false],
    ['annotation', 'other', [pruned], false],
    ['label', 'other', [listed], true],
    ['label', 'shop', [], false],
    ['label', 'shop', [pruned], true],
    ['label', 'other', [pruned], false],
  ])(
    'by %s, deploying to %s and listing %j: %s',
    (by, namespace, resources, expected) => {
      const held = {
        cluster: 'hub',
        application: app({ destination: { namespace } }, { resources }),
      };
      expect(
        confirmedApplication(object, { name: 'shop', by }, [held]) === held,
      ).toBe(expected);
    },
  );
});
