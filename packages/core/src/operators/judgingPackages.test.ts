import { crd, installsOf, object } from './__testUtils__/cluster';
import { upgradeConcerns } from './upgrades';

const READY = { replicas: 1, updatedReplicas: 1, readyReplicas: 1 };
const condition = (type, status, reason = undefined, message = 'Why') => ({
  type,
  status,
  reason,
  message,
});

function judge(...objects) {
  const [install, ...others] = installsOf(objects);
  expect(others).toEqual([]);
  const concerns = upgradeConcerns([{ ...install, cluster: 'production' }]);
  return { ...install, concerns: concerns.map(it => [it.type, it.message]) };
}

describe('OLM', () => {
  const widgets = crd('widgets.acme.io', 'Widget');
  const manager = object('Deployment', 'a/op', { status: READY });
  const release = (version: string, phase: string) =>
    object('ClusterServiceVersion', `a/w.v${version}`, {
      spec: {
        version,
        customresourcedefinitions: { owned: [{ name: 'widgets.acme.io' }] },
        install: { spec: { deployments: [{ name: 'op' }] } },
      },
      status: { phase, message: `Is ${phase}` },
    });
  const subscription = status =>
    object('Subscription', 'a/w', { spec: { name: 'w' }, status });

  it('shows the release that runs, and why the next has failed', () => {
    const releases = [
      release('1.0.0', 'Replacing'),
      release('2.0.0', 'Failed'),
    ];
    expect(judge(widgets, manager, releases)).toMatchObject({
      health: 'degraded',
      packages: [{ version: '1.0.0' }],
      concerns: [
        [
          'pending-upgrade',
          'The upgrade of w.v1.0.0 to w.v2.0.0 has failed: Is Failed.',
        ],
      ],
    });
  });

  it.each([
    ['InstallPlanFailed', 'degraded', 'pending-upgrade'],
    ['InstallPlanMissing', 'degraded', 'pending-upgrade'],
    ['BundleUnpackFailed', 'degraded', 'pending-upgrade'],
    ['ResolutionFailed', 'healthy', 'upgrade-blocked'],
    ['CatalogSourcesUnhealthy', 'healthy', 'upgrade-blocked'],
    ['Deprecated', 'healthy', 'deprecated-release'],
  ])('with a Subscription that is %s is %s', (type, health, concern) => {
    const judged = status =>
      judge(
        [widgets, manager, release('1.0.0', 'Succeeded')],
        subscription({
          installedCSV: 'w.v1.0.0',
          conditions: [condition(type, status)],
        }),
      );
    expect(judged('True')).toMatchObject({
      health,
      concerns: [[concern, expect.stringMatching(/: Why\.$/)]],
    });
    expect(judged('False')).toMatchObject({ health: 'healthy', concerns: [] });
  });

  it('lists what failed before it had a CRD', () => {
    expect(judge(release('1.0.0', 'Failed')).concerns).toEqual([
      ['degraded', 'w.v1.0.0 is Failed: Is Failed.'],
    ]);
    const conditions = [condition('ResolutionFailed', 'True')];
    expect(judge(subscription({ conditions })).concerns).toEqual([
      ['degraded', 'w is Failed: Why.'],
    ]);
  });
});

describe('OLM v1', () => {
  const labels = {
    'olm.operatorframework.io/owner-kind': 'ClusterExtension',
    'olm.operatorframework.io/owner-name': 'w',
  };
  const widgets = crd('widgets.acme.io', 'Widget', {}, { labels });
  const manager = object('Deployment', 'a/op', { status: READY }, { labels });
  const extension = (...conditions) =>
    object(
      'ClusterExtension',
      'w',
      { spec: { namespace: 'a' }, status: { conditions } },
      { generation: 2 },
    );
  const INSTALLED = condition('Installed', 'True');
  const DONE = condition('Progressing', 'True', 'Succeeded');
  const FAILURES = [
    ['False', 'InvalidConfiguration'],
    ['False', 'Blocked'],
    ['False', 'ProgressDeadlineExceeded'],
    ['True', 'Retrying'],
  ];

  it.each(FAILURES)('has failed with Progressing %s, %s', (status, reason) => {
    const failure = condition('Progressing', status, reason);
    expect(judge(extension(failure))).toMatchObject({
      packages: [{ phase: 'Failed', health: 'degraded', message: 'Why' }],
      concerns: [['degraded', 'w is Failed: Why.']],
    });
    expect(
      judge(widgets, manager, extension(INSTALLED, failure)),
    ).toMatchObject({
      health: 'degraded',
      findings: ['The upgrade of w has failed: Why.'],
    });
  });

  it.each([
    condition('Progressing', 'True', 'RollingOut'),
    { ...condition('Progressing', 'False', 'Blocked'), observedGeneration: 1 },
  ])('is under way with %j', progressing => {
    expect(judge(extension(progressing)).health).toBe('progressing');
  });

  it('is healthy only while it is available and has a manager', () => {
    const installed = extension(INSTALLED, DONE);
    expect(judge(widgets, manager, installed)).toMatchObject({
      health: 'healthy',
      concerns: [],
    });
    expect(judge(widgets, installed).findings).toEqual([
      'w is Installed, but has no manager in a.',
    ]);
    const probed = extension(INSTALLED, DONE, condition('Available', 'False'));
    expect(judge(widgets, manager, probed).findings).toEqual([
      'w is Unavailable: Why.',
    ]);
  });
});
