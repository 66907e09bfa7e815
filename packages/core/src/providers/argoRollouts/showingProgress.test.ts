import { detailsOf, pausedBy, project, rollout } from './__testUtils__/objects';
import { analysisRunKind } from './analysis';
import { durationSeconds } from './steps';

describe('a canary', () => {
  it('labels every kind of step, and no argument', () => {
    const secret = [{ name: 'token', value: 'hunter2' }];
    const steps = [
      { setWeight: 20 },
      { pause: {} },
      { pause: { duration: 5400 } },
      { pause: { duration: 'soon' } },
      { analysis: { templates: [{ templateName: 'errors' }], args: secret } },
      { experiment: { templates: [{ name: 'a' }, { name: 'b' }] } },
      { setCanaryScale: { replicas: 1 } },
      { setHeaderRoute: { name: 'beta', match: [{ headerName: 'hunter2' }] } },
      { setMirrorRoute: { name: 'shadow' } },
      { plugin: { name: 'acme/gate', config: secret } },
      { teleport: secret },
      {},
    ];
    const workload = rollout({ canary: { steps } }, { currentStepIndex: 1 });
    const shown = detailsOf(workload).steps;
    expect(shown.map(({ label }) => label)).toEqual([
      'Set weight to 20%',
      'Pause until promoted',
      'Pause for 1h 30m',
      'Pause with an invalid duration',
      'Analysis: errors',
      'Experiment: a, b',
      'Scale the canary to 1 pod',
      'Set header route beta',
      'Remove mirror route shadow',
      'Plugin acme/gate',
      'Step teleport',
      'Empty step',
    ]);
    expect(shown.slice(0, 3).map(({ state }) => state)).toEqual([
      'done',
      'current',
      'pending',
    ]);
    expect(JSON.stringify(workload)).not.toContain('hunter2');
  });

  it.each([
    [30, 30],
    ['30', 30],
    ['1h30m', 5400],
    ['1.5h', 5400],
    ['1500ms', 1],
    [0, 0],
    ['1d', undefined],
    ['-5s', undefined],
    ['5 s', undefined],
    ['', undefined],
    ['9999999999h', undefined],
  ])('reads the duration %j', (given, seconds) =>
    expect(durationSeconds(given)).toBe(seconds),
  );

  const steps = [{ setWeight: 50 }, { pause: { duration: '2m' } }];
  const routed = { canary: { steps, trafficRouting: { nginx: {} } } };

  it('tells the observed traffic from the target', () => {
    const weightAt = canary => detailsOf(rollout(routed, { canary })).weight;
    const asked = { target: 50, max: 100, basis: 'traffic' };
    expect(weightAt({ weights: { canary: { weight: 20 } } })).toEqual({
      ...asked,
      actual: 20,
    });
    expect(weightAt({ weights: { canary: {} } })).toEqual({
      ...asked,
      actual: 0,
    });
    expect(weightAt({})).toEqual({ ...asked, assumed: true });
  });

  it.each([
    ['during a full promotion', { promoteFull: true }, 5, undefined],
    ['after the last step', {}, 50, undefined],
    ['that is not verified', {}, 100, false],
  ])("gives the router's weight %s", (_, status, weight, verified) => {
    const canary = { weights: { canary: { weight }, verified } };
    const past = rollout(routed, { ...status, currentStepIndex: 2, canary });
    expect(detailsOf(past).weight).toEqual({
      target: 100,
      max: 100,
      basis: 'traffic',
      actual: weight,
      verified,
    });
  });

  it("does not give a canary its predecessor's traffic", () => {
    const weights = { canary: { weight: 20, podTemplateHash: 'other' } };
    expect(
      detailsOf(rollout(routed, { canary: { weights } }), {
        replicaSets: [{ hash: 'other' }],
      }).weight,
    ).toMatchObject({
      actual: 0,
      stable: 80,
      others: [{ name: 'Earlier canary other', weight: 20 }],
    });
  });

  it('shows the traffic that a canary keeps during a rollback to the stable revision', () => {
    const weights = {
      canary: { weight: 80, podTemplateHash: 'bad' },
      verified: false,
    };
    const status = {
      stableRS: 'old',
      currentPodHash: 'old',
      canary: { weights },
    };
    expect(detailsOf(rollout(routed, status)).weight).toMatchObject({
      actual: 20,
      verified: false,
      others: [{ name: 'Earlier canary bad', weight: 80 }],
    });
  });

  it('gives a share of pods without a router, and none when they cannot be counted', () => {
    const workload = rollout({ canary: { steps } });
    const replicaSets = [
      { hash: 'new', available: 1, images: [] },
      { hash: 'old', available: 3, images: [] },
    ];
    const asked = { target: 50, max: 100, basis: 'pods' };
    expect(detailsOf(workload, { replicaSets }).weight).toEqual({
      ...asked,
      actual: 25,
    });
    expect(detailsOf(workload, { replicaSets: undefined }).weight).toEqual(
      asked,
    );
  });

  it('does not call a weight percent when its maximum is another', () => {
    const canary = { steps, trafficRouting: { maxTrafficWeight: 1000 } };
    const details = detailsOf(rollout({ canary }));
    expect(details.steps[0].label).toBe('Set weight to 50 of 1000');
    expect(details.weight.max).toBe(1000);
  });

  it('says when a timed pause ends, unless a person holds it', () => {
    const status = { currentStepIndex: 1, ...pausedBy('CanaryPauseStep') };
    expect(detailsOf(rollout(routed, status)).pause.until).toBe(
      '2026-01-01T00:02:00.000Z',
    );
    expect(detailsOf(rollout(routed, status, { paused: true })).pause).toEqual({
      label: 'Paused by a person',
    });
  });
});

describe('other strategies', () => {
  it('counts down to an automatic blue-green promotion only', () => {
    const until = blueGreen =>
      detailsOf(rollout({ blueGreen }, pausedBy('BlueGreenPause'))).pause.until;
    expect(until({ autoPromotionSeconds: 60 })).toBe(
      '2026-01-01T00:01:00.000Z',
    );
    expect(
      until({ autoPromotionSeconds: 60, autoPromotionEnabled: false }),
    ).toBeUndefined();
  });

  it('shows the analysis that the Rollout reports, even without its run', () => {
    const blueGreen = {
      activeSelector: 'old',
      previewSelector: 'new',
      prePromotionAnalysisRunStatus: { name: 'pre', status: 'Running' },
    };
    expect(
      detailsOf(rollout({ blueGreen: {} }, { blueGreen }), {
        images: ['cart:2'],
      }),
    ).toMatchObject({
      active: { hash: 'old', images: [] },
      preview: { hash: 'new', images: ['cart:2'] },
      analysisRuns: [
        { name: 'pre', phase: 'Running', purpose: 'pre-promotion' },
      ],
    });
  });

  it('reduces an unknown one to its name', () => {
    expect(detailsOf(rollout({ rainbow: {} }))).toMatchObject({
      strategy: 'other',
      strategyLabel: 'rainbow',
      steps: [],
    });
  });
});

describe('an analysis run', () => {
  it('keeps numbers to plot, and nothing that could be a credential', () => {
    const values = [
      '0.97',
      '[0.5]',
      '[1,2]',
      'true',
      '{"token":"hunter2"}',
      'NaN',
    ];
    const run = analysisRunKind.project({
      metadata: {
        ownerReferences: [{ kind: 'Rollout', name: 'cart', uid: 'u' }],
      },
      spec: { args: [{ value: 'hunter2' }] },
      status: {
        message:
          'Get "https://bot:hunter2@metrics.example/q?key=hunter2": refused',
        metricResults: [
          {
            metadata: { ResolvedQuery: 'hunter2' },
            measurements: values.map(value => ({
              value,
              metadata: { a: 'hunter2' },
            })),
          },
        ],
      },
    });
    expect(run.metrics[0].measurements.map(it => [it.value, it.text])).toEqual([
      [0.97, '0.97'],
      [0.5, '[0.5]'],
      [undefined, '[1,2]'],
      [undefined, 'true'],
      [undefined, undefined],
      [undefined, 'NaN'],
    ]);
    expect(run.message).toBe('Get "https://metrics.example/q?…": refused');
    expect(JSON.stringify(run)).not.toContain('hunter2');
  });
});

describe('a plain rolling update', () => {
  const updateOf = (kind, spec, status) =>
    project(kind, { spec, status }).status.update;

  it("gives a Deployment's counts and why it stalled", () => {
    const conditions = [
      {
        type: 'Progressing',
        status: 'False',
        reason: 'ProgressDeadlineExceeded',
        message: 'timed out',
      },
    ];
    expect(
      updateOf(
        'Deployment',
        { replicas: 3 },
        { replicas: 4, updatedReplicas: 1, conditions },
      ),
    ).toEqual({
      updated: 1,
      desired: 3,
      old: 3,
      stalled: 'ProgressDeadlineExceeded: timed out',
    });
  });

  it('says when the strategy holds the remaining pods back', () => {
    const spec = {
      replicas: 3,
      updateStrategy: { rollingUpdate: { partition: 1 } },
    };
    const stalledAt = updatedReplicas =>
      updateOf('StatefulSet', spec, { replicas: 3, updatedReplicas }).stalled;
    expect([1, 2, 3].map(stalledAt)).toEqual([
      undefined,
      expect.stringContaining('partition'),
      undefined,
    ]);
    expect(
      updateOf(
        'DaemonSet',
        { updateStrategy: { type: 'OnDelete' } },
        { desiredNumberScheduled: 2, currentNumberScheduled: 2 },
      ),
    ).toEqual({
      updated: 0,
      desired: 2,
      old: 2,
      stalled: expect.stringContaining('OnDelete'),
    });
  });
});
