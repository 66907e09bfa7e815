import { replicaSetKind } from '../kubernetes';
import { project } from '../providers/argoRollouts/__testUtils__/objects';
import { statusOf } from '../workloads/status';
import { revisionsOf } from './revisions';
import { versionsOf } from './versions';

const template = image => ({ spec: { containers: [{ image }] } });

const replicaSet = (revision, image, availableReplicas, history = undefined) =>
  replicaSetKind.project({
    metadata: {
      name: image,
      creationTimestamp: '2026-01-01T00:00:00Z',
      annotations: {
        'deployment.kubernetes.io/revision': String(revision),
        'deployment.kubernetes.io/revision-history': history,
      },
    },
    spec: { template: template(image) },
    status: { availableReplicas },
  });

const versions = (kind, spec, status, sets = undefined) =>
  versionsOf(
    project(kind, {
      metadata: { generation: 2 },
      spec: { replicas: 2, template: template('app:2'), ...spec },
      status: { observedGeneration: 2, ...status },
    }).status,
    sets,
  );

const next = (state, serves = undefined) => ({
  images: ['app:2'],
  state,
  serves,
});

describe('the versions of a Deployment', () => {
  const stalled = { conditions: [{ type: 'Progressing', status: 'False' }] };

  it.each([
    ['that is through', {}, {}, [0, 2], { serving: ['app:2'] }],
    [
      'half way',
      {},
      {},
      [1, 1],
      { serving: ['app:1'], next: next('coming', true) },
    ],
    [
      'that has stalled',
      {},
      stalled,
      [2, 0],
      { serving: ['app:1'], next: next('failed', false) },
    ],
    [
      'that has no pod',
      {},
      stalled,
      [0, 0],
      { serving: [], next: next('failed', false) },
    ],
    [
      'scaled to zero',
      { replicas: 0 },
      {},
      [0, 0],
      { serving: [], next: next('idle', false) },
    ],
    [
      'changed while paused',
      { paused: true },
      {},
      [2],
      { serving: ['app:1'], next: next('coming', false) },
    ],
  ])('%s', (_, spec, status, pods, expected) => {
    const sets = pods.map((count, index) =>
      replicaSet(index + 1, `app:${index + 1}`, count),
    );
    expect(versions('Deployment', spec, status, sets)).toEqual(expected);
  });

  it('have no age after a rollback', () =>
    expect(
      revisionsOf([
        replicaSet(5, 'app:1', 2, '1,3'),
        replicaSet(4, 'app:2', 0),
      ]).map(it => [it.number, it.rollbackTo, it.createdAt]),
    ).toEqual([
      [5, 3, undefined],
      [4, undefined, '2026-01-01T00:00:00Z'],
    ]));
});

describe('the versions of a StatefulSet', () => {
  const through = { replicas: 2, updatedReplicas: 2, readyReplicas: 2 };

  it.each([
    ['that is through', through, { serving: ['app:2'] }],
    [
      'with old pods',
      { ...through, updatedReplicas: 1 },
      { next: next('coming') },
    ],
    [
      'whose change is unseen',
      { ...through, observedGeneration: 1 },
      { next: next('coming') },
    ],
    [
      'with no ready pod',
      { ...through, readyReplicas: 0 },
      { serving: [], next: next('coming', false) },
    ],
  ])('%s', (_, status, expected) =>
    expect(versions('StatefulSet', {}, status)).toEqual(expected),
  );
});

describe('health needs evidence', () => {
  it('of a run, for a CronJob', () => {
    const healthOf = status => project('CronJob', { status }).status.health;
    expect(healthOf({})).toBe('unknown');
    expect(healthOf({ lastSuccessfulTime: '2026-01-01T00:00:00Z' })).toBe(
      'healthy',
    );
  });

  it('about the present spec, for a kind from the configuration', () => {
    const conditions = [{ type: 'Ready', status: 'True' }];
    const healthAt = observedGeneration =>
      statusOf(
        {},
        {
          metadata: { generation: 2 },
          status: { observedGeneration, conditions },
        },
      ).health;
    expect([1, 2, undefined].map(healthAt)).toEqual([
      'progressing',
      'healthy',
      'healthy',
    ]);
  });
});
