import {
  ago,
  causesOf,
  condition,
  diagnose,
  event,
  exited,
  familyOf,
  NOW,
  pod,
  waiting,
} from './__testUtils__/cases';
import { Clock } from './Clock';
import { failuresOfNewest, needsInspection } from './diagnose';
import { endpointSliceKind } from './kinds/endpoints';
import { readJob } from './kinds/jobs';
import { widestSelector } from './podSelector';
import { noEndpoints, withDiagnoses } from './withDiagnoses';

const unpulled = more => pod('a', { state: waiting('ErrImagePull') }, more);
const stall = { message: 'timed out progressing', since: ago(1) };

describe('pods that are refused', () => {
  const refusing = message => ({
    replicaSets: [
      { revision: 3, replicas: 0, desired: 1, refusal: { message } },
    ],
  });

  it.each([
    ['quota', 'exceeded quota: compute, requested: pods=1'],
    ['quota', 'failed quota: compute: must specify limits.cpu'],
    ['quota', 'maximum cpu usage per Container is 1, but limit is 2'],
    ['admission', 'violates PodSecurity "restricted:latest": privileged'],
    ['admission', 'admission webhook "x" denied the request: must specify a'],
    ['admission', 'failed calling webhook "x": connection refused'],
    ['missing-config', 'serviceaccount "cart" not found'],
  ])('are %s for: %s', (cause, said) => {
    const family = refusing(`pods "cart-x7k2p" is forbidden: ${said}`);
    expect(diagnose([], family)).toMatchObject([
      {
        cause,
        message: `New pods are refused: ${said}`,
        pods: 0,
        revisions: [3],
      },
    ]);
  });

  it('are known from an Event, until a pod is created', () => {
    const family = {
      status: { update: { updated: 1, old: 0, desired: 2 } },
      events: [event('workload', 'FailedCreate', 'exceeded quota', 60)],
    };
    const created = age => [pod('a', { ready: true }, { age })];
    expect(causesOf(created(90), family)).toEqual(['quota']);
    expect(causesOf(created(30), family)).toEqual([]);
  });
});

it('puts a missed deadline after its cause, and shows it alone without one', () => {
  const workload = { signs: { stall } };
  const brief = found => found.map(it => [it.cause, it.symptom]);
  expect(brief(diagnose([unpulled()], { workload }))).toEqual([
    ['image-pull', undefined],
    ['other', true],
  ]);
  expect(brief(diagnose([], { workload }))).toEqual([['other', undefined]]);
});

describe('the runs of a CronJob', () => {
  const job = (name, age, ending?, status = {}) =>
    readJob({
      metadata: { name, uid: name, creationTimestamp: ago(age) },
      status: {
        conditions: ending && [
          condition(ending, true, age - 5, { reason: 'BackoffLimitExceeded' }),
        ],
        ...status,
      },
    });
  const ended = (owner, state) =>
    pod(
      `${owner}-pod`,
      { state },
      { owner, spec: { restartPolicy: 'Never' }, status: { phase: 'Failed' } },
    );
  const status = { replicas: undefined, health: 'healthy' };
  const inspects = (jobs, more = {}) =>
    needsInspection(familyOf({ status, jobs, ...more }), new Clock(NOW));

  it('fail from a failed Job until a later one succeeds', () => {
    const pods = [ended('first', exited(3, 90))];
    const first = job('first', 100, 'Failed');
    const after = (...jobs) =>
      diagnose(pods, { status, jobs: [first, ...jobs] });
    expect(after(job('second', 20))).toMatchObject([
      {
        cause: 'job-failed',
        message:
          'Container app exits with code 3. Job first failed: BackoffLimitExceeded',
        pods: 1,
        since: ago(95),
      },
    ]);
    expect(after(job('second', 20, 'Complete'))).toEqual([]);
    const workload = { lastRun: { succeededAt: ago(10) } };
    expect(diagnose(pods, { status, workload, jobs: [first] })).toEqual([]);
  });

  it('do not fail for a retry', () => {
    const jobs = [job('first', 100, undefined, { failed: 1 })];
    expect(causesOf([ended('first', exited(1, 9))], { status, jobs })).toEqual(
      [],
    );
  });

  it('name what killed the last pod first', () => {
    const pods = [ended('first', exited(137, 90, 5, 'OOMKilled'))];
    const jobs = [job('first', 100, 'FailureTarget')];
    expect(causesOf(pods, { status, jobs })).toEqual([
      'out-of-memory',
      'job-failed',
    ]);
  });

  it('name the quota that made a Job miss its deadline', () => {
    const events = [event('first', 'FailedCreate', 'exceeded quota', 96)];
    const jobs = [job('first', 100, 'Failed')];
    expect(causesOf([], { status, jobs, events })).toEqual([
      'quota',
      'job-failed',
    ]);
  });

  it('fail while a run cannot start', () => {
    const jobs = [job('first', 100, undefined, { active: 1 })];
    const pods = [unpulled({ owner: 'first' })];
    expect(causesOf(pods, { status, jobs })).toEqual(['image-pull']);
  });

  it('are inspected only once a run is late, slow to start or failed', () => {
    const starting = age => job('a', age, undefined, { active: 1 });
    const working = job('a', 900, undefined, { active: 1, ready: 1 });
    const nextRunAt = ago(60);
    expect([
      inspects([job('a', 90, 'Complete'), starting(3)]),
      inspects([working], { nextRunAt }),
      inspects([starting(30)]),
      inspects([job('a', 90, 'Failed')]),
      inspects([], { nextRunAt }),
    ]).toEqual([false, false, true, true, true]);
  });

  it('have their pods found by one selector', () => {
    const selectors = [
      { uid: 'b', app: 'x', own: '1' },
      { uid: 'a', app: 'x' },
    ];
    expect(widestSelector(selectors)).toBe('uid in (a,b),app=x');
  });
});

it.each([
  [undefined, { endpoints: [{}], ports: [{ port: 80 }] }],
  ['no-pod', { endpoints: null }],
  ['not-ready', { endpoints: [{ conditions: { ready: false } }] }],
  ['no-port', { endpoints: [{ conditions: { ready: true } }], ports: null }],
])('finds that an EndpointSlice lacks %s', (type, slice) => {
  const metadata = { labels: { 'kubernetes.io/service-name': 'cart' } };
  expect(endpointSliceKind.project({ metadata, ...slice }).lack?.type).toBe(
    type,
  );
});

describe('a placement', () => {
  const placement = {
    health: 'progressing',
    revisions: [{ number: 2 }, { number: 1 }],
    versions: { serving: ['1'], next: { images: ['2'], state: 'coming' } },
  };
  const endpoints = [noEndpoints('cart', { type: 'not-ready' })];

  it('is degraded at once, with the cause before the symptom', () => {
    const own = diagnose([unpulled()]);
    expect(withDiagnoses(placement, { own, endpoints })).toMatchObject({
      health: 'degraded',
      versions: { serving: ['1'], next: { state: 'failed' } },
      diagnoses: [
        { cause: 'image-pull' },
        { cause: 'no-endpoints', symptom: true },
      ],
    });
  });

  it('does not blame the fix that is on its way', () => {
    const own = diagnose([unpulled({ owner: 'set-1' })]);
    const { versions } = withDiagnoses(placement, { own, endpoints: [] });
    expect(versions.next.state).toBe('coming');
  });

  it('that is degraded says so, unless a person stopped it', () => {
    const degraded = { health: 'degraded', message: 'Aborted' };
    const found = isDeliberate =>
      withDiagnoses(degraded, { own: [], endpoints: [], isDeliberate })
        .diagnoses;
    expect(found(false)).toMatchObject([{ cause: 'other' }]);
    expect(found(true)).toEqual([]);
  });

  it('whose controller gave up a release says why, and since when', () => {
    const message = 'Rolled back after 3 failed checks';
    const failed = { health: 'degraded', message, rollout: { aborted: true } };
    const finishedAt = '2027-01-01T14:02:00Z';
    expect(
      withDiagnoses(failed, { own: [], endpoints: [], finishedAt }).diagnoses,
    ).toMatchObject([{ title: 'Release failed', message, since: finishedAt }]);
  });
});

it('claims no failure for a Deployment that starts from zero', () => {
  const placement = {
    health: 'degraded',
    message:
      'MinimumReplicasUnavailable: Deployment does not have minimum availability.',
  };
  expect(
    withDiagnoses(placement, { own: [], endpoints: [] }).diagnoses,
  ).toMatchObject([{ title: 'No pod is ready' }]);
});

it("tells the newest revision's failures from older ones", () => {
  const failures = [{ revision: 2 }, { revision: 3 }, {}];
  const family = {
    replicaSets: [{ revision: 3 }, { revision: 2 }],
    controllerRevisions: [],
  };
  expect(failuresOfNewest(failures, family)).toEqual(failures.slice(1));
});
