import {
  at,
  AT_ZERO,
  canary,
  event,
  labelsOf,
  read,
  workload,
} from './__testUtils__/reading';
import { canaryKind } from './canary';
import { flaggerProvider } from './provider';

// The states that the real Flagger was taken through are in packages/e2e/src/flagger.

const idle = workload('web', 'web:1', AT_ZERO);

describe('the target', () => {
  it.each([
    ['apps/v1', 'Deployment', 'Deployment'],
    ['extensions/v1beta1', 'DaemonSet', 'DaemonSet'],
    ['v1', 'Service', undefined],
    ['serving.knative.dev/v1', 'Service', undefined],
    ['apps/v1', 'StatefulSet', undefined],
  ])('%s %s is steered as %s', (apiVersion, kind, steered) => {
    const raw = canary({}, { targetRef: { apiVersion, kind, name: 'web' } });
    expect(flaggerProvider.workloadOf(canaryKind.project(raw))).toEqual(
      steered && { group: 'apps', kind, name: 'web' },
    );
  });
});

describe('the primary', () => {
  const succeeded = canary({ phase: 'Succeeded' });

  it('is not called healthy, nor to serve, while it is missing', () => {
    expect(read(succeeded, { target: idle, primary: null })).toMatchObject({
      health: 'unknown',
      message: expect.stringContaining('web-primary, which should serve'),
      replicas: { ready: 0, desired: 1 },
      versions: { serving: [] },
    });
  });

  it('is not needed before Flagger has made it', () => {
    const initializing = canary({ phase: 'Initializing' });
    expect(read(initializing, { primary: null })).toMatchObject({
      health: 'progressing',
      versions: { serving: ['web:2'] },
    });
  });

  it.each([
    [2000, 'healthy', 'changed outside Flagger'],
    [500, 'progressing', 'to start on the new revision'],
  ])('with another image, written at %d, is %s', (time, health, words) => {
    const target = { ...idle, templateWrittenAt: 1000 };
    const primary = {
      ...workload('web-primary', 'web:9'),
      templateWrittenAt: time,
    };
    expect(read(succeeded, { target, primary })).toMatchObject({
      health,
      message: expect.stringContaining(words),
      versions: { serving: ['web:9'] },
    });
  });

  it.each([
    [1, 'healthy'],
    [2, 'progressing'],
  ])('beside a new ReplicaSet of revision %d is %s', (revision, health) => {
    const replicaSets = { web: [{ revision, createdAt: at(200) }] };
    expect(read(succeeded, { target: idle, replicaSets }).health).toBe(health);
  });

  it('keeps the traffic after a broken promotion, where there is no router', () => {
    const stranded = canary(
      { phase: 'Failed', canaryWeight: 100 },
      { provider: 'kubernetes' },
    );
    const replicaSets = {
      'web-primary': [
        { uid: 'a', revision: 1, images: ['web:1'], available: 2 },
        { uid: 'b', revision: 2, images: ['web:2'], available: 0 },
      ],
    };
    const primary = workload('web-primary', 'web:2');
    const reading = read(stranded, { primary, replicaSets });
    expect(reading.message).not.toContain('The canary has all');
    expect(reading.versions).toEqual({
      serving: ['web:1'],
      next: { images: ['web:2'], state: 'failed', serves: false },
    });
  });

  it('is blamed if it never became ready', () => {
    const failed = canary({ phase: 'Failed', lastPromotedSpec: '' });
    expect(read(failed).message).toContain('could not set up the primary');
  });
});

describe('a failure', () => {
  it('is still one when the Canary is suspended', () => {
    expect(read(canary({ phase: 'Failed' }, { suspend: true }))).toMatchObject({
      health: 'degraded',
      rollout: { pause: { label: 'Suspended' } },
    });
  });

  it('is not ended by a revert that leaves the primary broken', () => {
    const status = { phase: 'Failed', lastAppliedSpec: 'old' };
    expect(read(canary({ ...status, canaryWeight: 100 })).health).toBe(
      'degraded',
    );
  });

  it("has the condition's time, and changes nothing as Flagger rewrites its own", () => {
    const [first, later] = [200, 300].map(second =>
      canary({ phase: 'Failed', lastTransitionTime: at(second) }),
    );
    expect(canaryKind.project(later)).toEqual(canaryKind.project(first));
    expect(read(later).finishedAt).toBe(at(100));
  });

  it('takes neither checks nor a cause from the run before it', () => {
    const events = [
      event(10, 'Halt web.shop advancement success rate 80.00% < 99%'),
      event(20, 'Rolling back web.shop failed checks threshold reached 3'),
      event(20, 'Canary failed! Scaling down web.shop'),
    ];
    expect(read(canary({ phase: 'Failed' }), { events })).toMatchObject({
      message: expect.stringContaining('no such Event is at hand'),
      rollout: { checks: { failed: undefined, failures: [] } },
    });
  });

  it('lists ten failed checks at most, newest first', () => {
    const events = Array.from({ length: 50 }, (_, index) =>
      event(index, `Halt web.shop advancement errors ${index}.00 > 0`),
    );
    const analysis = { stepWeight: 10, threshold: 50 };
    const { failures } = read(canary({ phase: 'Failed' }, { analysis }), {
      events,
    }).rollout.checks;
    expect(failures).toHaveLength(10);
    expect(failures[0]).toEqual({ message: 'errors 49.00 > 0', at: at(49) });
  });
});

describe('after a failure at second 100', () => {
  /** The target was written at second 200. `hash` and `lookedAt` are of Flagger's last look. */
  function readAfter({ hash, lookedAt, image, set = undefined, ...status }) {
    const raw = canary({
      phase: 'Failed',
      lastAppliedSpec: hash,
      lastTransitionTime: at(lookedAt),
      ...status,
    });
    const target = {
      ...workload('web', image, AT_ZERO),
      templateWrittenAt: Date.parse(at(200)),
    };
    const { health, versions } = read(raw, {
      target,
      replicaSets: { web: set && [set] },
    });
    return [health, versions.next?.state];
  }
  const made = { revision: 3, createdAt: at(200) };
  const reused = { revision: 3, earlierRevision: 1, createdAt: at(0) };

  it.each([
    [
      'a fix that Flagger passed over stays degraded',
      { hash: 'fix', lookedAt: 900, image: 'web:3', set: made },
      ['degraded', 'coming'],
    ],
    [
      'a revert is not blamed before Flagger has looked',
      { hash: 'new', lookedAt: 190, image: 'web:1', set: reused },
      ['degraded', 'coming'],
    ],
    [
      'a revert to a pruned ReplicaSet is healthy',
      { hash: 'old', lookedAt: 210, image: 'web:1', set: made },
      ['healthy', undefined],
    ],
    [
      'so is one with a tracked ConfigMap',
      {
        hash: 'old',
        lookedAt: 210,
        image: 'web:1',
        set: made,
        trackedConfigs: { 'configmap/web': '1' },
      },
      ['healthy', undefined],
    ],
    [
      'a new template after a revert is on its way',
      { hash: 'old', lookedAt: 190, image: 'web:1', set: made },
      ['progressing', 'coming'],
    ],
    [
      "so is a DaemonSet's new image",
      { hash: 'old', lookedAt: 190, image: 'web:3' },
      ['progressing', 'coming'],
    ],
    [
      'a revert that the primary does not run stays degraded',
      { hash: 'old', lookedAt: 210, image: 'web:0', set: made },
      ['degraded', 'failed'],
    ],
  ])('%s', (_, given, expected) => expect(readAfter(given)).toEqual(expected));
});

describe('a wait', () => {
  const webhooks = [{ name: 'desk', type: 'confirm-rollout', url: 'http://a' }];
  const analysis = { stepWeight: 50, webhooks };
  const waiting = (spec = {}) =>
    read(canary({ phase: 'Waiting', failedChecks: 2 }, { analysis, ...spec }));

  it("is news for the owner, says what ends it, and has none of the last run's checks", () => {
    expect(waiting()).toMatchObject({
      waiting: { step: 0, reason: 'Waiting for approval to start (desk)' },
      rollout: {
        pause: {
          since: at(100),
          detail: expect.stringMatching(/Open the gate/),
        },
        checks: { failed: 0 },
      },
    });
    expect(flaggerProvider.actions).toBeUndefined();
  });

  it.each([
    [[], true],
    [[event(100, 'New revision detected!', 'Normal')], undefined],
  ])(
    'for more traffic, with the Events %j, may still hold: %s',
    (events, isUnsettled) => {
      const gated = {
        stepWeight: 50,
        webhooks: [{ name: 'desk', type: 'confirm-traffic-increase' }],
      };
      const raw = canary({ phase: 'Progressing' }, { analysis: gated });
      expect(read(raw, { events })).toMatchObject({
        health: 'progressing',
        isUnsettled,
      });
    },
  );

  it('is no news while the Canary is suspended, since no approval would end it', () => {
    expect(waiting({ suspend: true })).toMatchObject({
      health: 'paused',
      message: 'Suspended',
      waiting: undefined,
    });
  });
});

describe('the steps', () => {
  const stepsOf = (spec: object, status = {}) =>
    labelsOf(read(canary({ phase: 'Progressing', ...status }, spec))).slice(
      1,
      -1,
    );

  it.each([
    [{ stepWeight: 40 }, [40, 80, 100]],
    [{ stepWeight: 60, maxWeight: 500 }, [60, 100]],
    [{ stepWeights: [1, 5, 200] }, [1, 5, 100]],
    [{ stepWeights: [5, 50], maxWeight: 10 }, [5, 50]],
    [{ stepWeights: [5, 50], stepWeight: 30 }, [30, 60]],
    [{ stepWeights: [50, 20, 80] }, [50]],
    [{ match: [{}], stepWeight: 50 }, [50, 100]],
  ])('of %j are the weights %j', (analysis, weights) =>
    expect(stepsOf({ analysis })).toEqual(
      weights.map(it => `Set weight to ${it}%`),
    ),
  );

  it('are read from canaryAnalysis too', () => {
    const spec = { analysis: undefined, canaryAnalysis: { stepWeights: [7] } };
    expect(stepsOf(spec)).toEqual(['Set weight to 7%']);
  });

  it.each([
    ['names', 'kubernetes', 0, '10 iterations'],
    ['turns out to have', undefined, 3, 'iteration 3 of 10'],
  ])(
    'are ten iterations for a Canary that %s no router',
    (_, provider, iterations, count) =>
      expect(
        stepsOf({ provider, analysis: { stepWeight: 5 } }, { iterations }),
      ).toEqual([`Check with no traffic: ${count}`]),
  );

  it('are said to be missing, as Flagger then waits for good', () => {
    const raw = canary({ phase: 'Progressing' }, { analysis: {} });
    expect(read(raw).message).toContain('cannot advance without stepWeight');
  });

  it('follow the weight down during a promotion in steps', () => {
    const promoting = canary({ phase: 'Promoting', canaryWeight: 15 });
    expect(read(promoting).rollout.weight.actual).toBe(15);
  });
});
