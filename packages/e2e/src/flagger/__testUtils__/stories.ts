import {
  canary,
  configMap,
  hook,
  ingress,
  refusalOfPrimary,
  secretHook,
  SUCCESS_RATE,
} from './manifests';

/**
 * What is done to a Canary, and what an engineer should then see. In a moment:
 * - `push`, `open`, `apply`, `patch` and `remove` are what is done first;
 * - `at` (the Canary's status), `event` and `when` say what to wait for, and
 *   `isBusy` that the pods need not be ready;
 * - `routed` is the canary's share in the router's own object;
 * - `shows` is matched with `summaryOf` the placement.
 * Each story begins at version 1, once Flagger has initialised.
 */

const containing = (text: string) => expect.stringContaining(text);
const metrics = [SUCCESS_RATE];
const ONE_POD = { ready: 1, desired: 1 };

const next = (version: string, state: string, serves: boolean) => ({
  serving: '1',
  next: { version, state, serves },
});

const settledOn = (version: string) => ({
  health: 'healthy',
  version,
  serving: version,
  next: undefined,
  replicas: ONE_POD,
  promoted: true,
  aborted: false,
  step: undefined,
  pause: undefined,
});

const succeeds = (version = '2') => ({
  name: 'succeeded',
  at: { phase: 'Succeeded' },
  shows: settledOn(version),
});

const rolledBack = (version: string, message: unknown) => ({
  health: 'degraded',
  message,
  version: '1',
  ...next(version, 'failed', false),
  replicas: ONE_POD,
  aborted: true,
  promoted: false,
  pause: undefined,
});

const waitingFor = (approval: string) => ({
  health: 'paused',
  message: `Waiting for ${approval}`,
  pause: `Waiting for ${approval}`,
  version: '1',
});

const hashesAgree = ({ status }) =>
  status.lastAppliedSpec === status.lastPromotedSpec;

const PROMOTION_GATE = hook('release-manager', 'confirm-promotion');
const TO_PROMOTE = waitingFor('approval to promote (release-manager)');

export const STORIES = {
  steps: {
    spec: { analysis: { stepWeight: 20, maxWeight: 30, metrics } },
    before: [
      {
        name: 'initializing',
        at: { phase: 'Initializing' },
        when: ({ primary }) => primary,
        shows: { health: 'progressing', serving: '1', replicas: ONE_POD },
      },
    ],
    moments: [
      { name: 'initialized', routed: 0, shows: settledOn('1') },
      {
        name: 'pushed, before Flagger has looked',
        push: '2',
        at: { phase: 'Initialized' },
        shows: { health: 'progressing', ...next('2', 'coming', false) },
      },
      {
        name: 'at the first weight',
        at: { canaryWeight: 20 },
        routed: 20,
        shows: {
          health: 'progressing',
          message: 'The canary has 20% of the traffic',
          strategy: 'canary',
          steps: [
            'Start the canary',
            'Set weight to 20%',
            'Set weight to 40%',
            'Promote to the primary',
          ],
          step: 'Set weight to 20%',
          weight: 20,
          version: '1',
          ...next('2', 'coming', true),
          failed: 0,
        },
      },
      {
        name: 'past maxWeight',
        at: { canaryWeight: 40 },
        routed: 40,
        shows: { step: 'Set weight to 40%', weight: 40 },
      },
      {
        name: 'promoting',
        at: { phase: 'Promoting' },
        when: ({ primary }) => primary.metadata.generation > 1,
        routed: 40,
        shows: {
          health: 'progressing',
          step: 'Promote to the primary',
          weight: 40,
          serving: '2',
        },
      },
      {
        name: 'finalising',
        at: { phase: 'Finalising' },
        routed: 0,
        shows: { health: 'progressing', serving: '2', next: undefined },
      },
      succeeds(),
    ],
  },

  flaky: {
    spec: { analysis: { stepWeights: [10, 30], metrics } },
    moments: [
      {
        name: 'one check has failed',
        push: '2-flaky',
        at: { failedChecks: 1 },
        event: /84\.20%/,
        routed: 10,
        shows: {
          health: 'progressing',
          weight: 10,
          failed: 1,
          failures: ['success rate 84.20% < 99%'],
        },
      },
      {
        name: 'rolled back',
        at: { phase: 'Failed' },
        event: /Canary failed/,
        routed: 0,
        shows: {
          ...rolledBack(
            '2-flaky',
            'Rolled back after 2 failed checks. Last failed check: success rate 83.83% < 99%',
          ),
          weight: 0,
          failed: 2,
          failures: ['success rate 83.83% < 99%', 'success rate 84.20% < 99%'],
        },
      },
      {
        name: 'reverted',
        push: '1',
        at: { phase: 'Failed' },
        when: ({ canary: it }) => hashesAgree(it),
        shows: { ...settledOn('1'), message: containing('has been reverted') },
      },
      {
        name: 'a fix is pushed',
        push: '3',
        at: { phase: 'Failed' },
        shows: { health: 'progressing', ...next('3', 'coming', false) },
      },
      {
        name: 'the fix has none of the earlier failures',
        at: { canaryWeight: 10 },
        shows: { health: 'progressing', failed: 0, failures: [] },
      },
      succeeds('3'),
    ],
  },

  restarted: {
    spec: { analysis: { stepWeight: 50, threshold: 5, metrics } },
    moments: [
      { push: '2-flaky', at: { failedChecks: 2 } },
      { push: '3-flaky', at: { failedChecks: 0 } },
      {
        name: 'only the newer revision counts',
        at: { failedChecks: 1 },
        shows: {
          ...next('3-flaky', 'coming', true),
          failed: 1,
          failures: ['success rate 84.20% < 99%'],
        },
      },
    ],
  },

  // Kubernetes merges the Events from the tenth on, and keeps only the last one's words.
  persistent: {
    spec: { analysis: { stepWeight: 50, threshold: 11, metrics } },
    moments: [
      {
        name: 'rolled back, with merged Events',
        push: '2-flaky',
        at: { phase: 'Failed' },
        event: /combined.*Canary failed/,
        shows: {
          ...rolledBack(
            '2-flaky',
            containing('Rolled back. Last failed check: success rate 8'),
          ),
          failed: undefined,
        },
      },
    ],
  },

  'start-gate': {
    spec: {
      analysis: {
        stepWeights: [50],
        webhooks: [hook('change-window', 'confirm-rollout')],
      },
    },
    moments: [
      {
        name: 'waiting',
        push: '2',
        at: { phase: 'Waiting' },
        routed: 0,
        shows: {
          ...waitingFor('approval to start (change-window)'),
          step: 'Wait for approval to start (change-window)',
          ...next('2', 'coming', false),
        },
      },
      { open: 'gate', ...succeeds() },
    ],
  },

  'traffic-gate': {
    spec: {
      analysis: {
        stepWeights: [25, 50],
        webhooks: [hook('on-call', 'confirm-traffic-increase')],
      },
    },
    moments: [
      {
        name: 'waiting, though the phase is Progressing',
        push: '2',
        at: { phase: 'Progressing' },
        event: /traffic increase approval/,
        routed: 0,
        shows: { ...waitingFor('approval to go on (on-call)'), weight: 0 },
      },
      {
        name: 'let through',
        open: 'gate',
        at: { canaryWeight: 25 },
        routed: 25,
        shows: { health: 'progressing', weight: 25, pause: undefined },
      },
      succeeds(),
    ],
  },

  'promotion-gate': {
    spec: {
      provider: 'nginx',
      ingressRef: {
        apiVersion: 'networking.k8s.io/v1',
        kind: 'Ingress',
        name: 'web',
      },
      analysis: {
        stepWeights: [10, 50],
        metrics,
        webhooks: [hook('load-test', 'rollout', '/'), PROMOTION_GATE],
      },
    },
    objects: (namespace: string) => [ingress(namespace)],
    moments: [
      {
        name: 'waiting, with the traffic still shifted',
        push: '2',
        at: { phase: 'WaitingPromotion', canaryWeight: 0 },
        routed: 50,
        shows: {
          ...TO_PROMOTE,
          step: 'Wait for approval to promote (release-manager)',
          weight: 50,
          ...next('2', 'coming', true),
          checks: ['load-test', 'request-success-rate'],
        },
      },
      {
        name: 'promoting, with the traffic still shifted',
        open: 'gate',
        at: { phase: 'Promoting', canaryWeight: 0 },
        routed: 50,
        shows: { health: 'progressing', weight: 50, pause: undefined },
      },
      succeeds(),
    ],
  },

  'a-b': {
    spec: {
      analysis: {
        iterations: 2,
        match: [{ headers: { 'x-canary': { exact: 'insider' } } }],
        metrics,
        webhooks: [PROMOTION_GATE],
      },
    },
    moments: [
      {
        name: 'in the first iteration',
        push: '2',
        at: { phase: 'Progressing', iterations: 1 },
        shows: {
          strategy: 'a-b',
          step: 'Check with matching requests: iteration 1 of 2',
          weight: undefined,
          ...next('2', 'coming', true),
        },
      },
      {
        name: 'waiting',
        at: { phase: 'WaitingPromotion' },
        shows: { ...TO_PROMOTE, ...next('2', 'coming', true) },
      },
      { open: 'gate', ...succeeds() },
    ],
  },

  'blue-green': {
    spec: {
      analysis: { iterations: 2, mirror: true, webhooks: [PROMOTION_GATE] },
    },
    moments: [
      {
        name: 'mirroring',
        push: '2',
        at: { phase: 'Progressing', iterations: 2 },
        routed: 0,
        shows: {
          strategy: 'blue-green',
          step: 'Check with mirrored traffic: iteration 2 of 2',
          ...next('2', 'coming', false),
        },
      },
      {
        name: 'waiting',
        at: { phase: 'WaitingPromotion' },
        routed: 0,
        shows: { ...TO_PROMOTE, ...next('2', 'coming', false) },
      },
      {
        name: 'switched, though the phase still says that it waits',
        open: 'gate',
        at: { phase: 'WaitingPromotion', iterations: 3 },
        routed: 100,
        shows: {
          health: 'progressing',
          step: 'Switch all traffic to the canary',
          pause: undefined,
          next: { version: '2', state: 'coming', serves: true },
        },
      },
      succeeds(),
    ],
  },

  'daemon-set': {
    target: { kind: 'DaemonSet' },
    spec: {
      provider: 'kubernetes',
      targetRef: { apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'web' },
      analysis: { iterations: 2, metrics },
    },
    moments: [
      {
        name: 'initialized',
        shows: { ...settledOn('1'), replicas: { ready: 2, desired: 2 } },
      },
      {
        name: 'checking without a router',
        push: '2-flaky',
        at: { iterations: 1, failedChecks: 0 },
        shows: {
          strategy: 'blue-green',
          step: 'Check with no traffic: iteration 1 of 2',
          ...next('2-flaky', 'coming', false),
        },
      },
      {
        name: 'rolled back',
        at: { phase: 'Failed' },
        event: /Canary failed/,
        shows: {
          ...rolledBack('2-flaky', containing('after 2 failed checks')),
          replicas: { ready: 2, desired: 2 },
        },
      },
      {
        push: '3',
        ...succeeds(),
        shows: { ...settledOn('3'), replicas: { ready: 2, desired: 2 } },
      },
    ],
  },

  'webhook-error': {
    spec: {
      analysis: {
        stepWeight: 50,
        webhooks: [secretHook('smoke-test', 'pre-rollout', '/error/hunter2')],
      },
    },
    moments: [
      {
        name: 'rolled back',
        push: '2',
        at: { phase: 'Failed' },
        event: /Canary failed/,
        shows: rolledBack(
          '2',
          'Rolled back after 2 failed checks. Last failed check: The webhook smoke-test failed: it answered with a server error',
        ),
      },
    ],
  },

  // The template's hash is the promoted one both after the revert and after the ConfigMap has failed.
  config: {
    target: { usesConfig: true },
    spec: {
      analysis: {
        stepWeight: 50,
        threshold: 1,
        webhooks: [secretHook('load-test', 'rollout', '/gate/halt')],
      },
    },
    objects: (namespace: string) => [configMap(namespace, 'settings')],
    moments: [
      {
        push: '2',
        at: { phase: 'Failed' },
        // Times are in seconds, and no person reverts within the same one.
        when: ({ canary: { status } }) =>
          status.lastTransitionTime > status.conditions[0].lastTransitionTime,
      },
      {
        name: 'reverted',
        push: '1',
        when: ({ canary: it }) => hashesAgree(it),
        shows: settledOn('1'),
      },
      {
        apply: (namespace: string) =>
          configMap(namespace, 'settings', { MODE: 'new' }),
        at: { phase: 'Progressing' },
      },
      {
        name: 'a new ConfigMap is rolled back',
        at: { phase: 'Failed' },
        when: ({ canary: it }) => hashesAgree(it),
        shows: rolledBack(
          '1',
          'Rolled back after 1 failed check. Last failed check: The webhook load-test failed',
        ),
      },
    ],
  },

  'rollback-hook': {
    spec: {
      analysis: {
        stepWeight: 10,
        webhooks: [hook('stop', 'rollback', '/rollback/check')],
      },
    },
    moments: [
      { push: '2', at: { canaryWeight: 10 } },
      {
        name: 'rolled back',
        open: 'rollback',
        at: { phase: 'Failed' },
        event: /Canary failed/,
        routed: 0,
        shows: rolledBack('2', 'Rolled back as a rollback webhook asked'),
      },
    ],
  },

  unready: {
    spec: { progressDeadlineSeconds: 30, analysis: { stepWeight: 50 } },
    moments: [
      {
        name: 'the canary does not start',
        push: '2-broken',
        at: { phase: 'Progressing' },
        isBusy: true,
        when: ({ target }) => target.status.replicas > 0,
        shows: {
          health: 'progressing',
          message: containing("Waiting for the canary's pods"),
          replicas: ONE_POD,
          ...next('2-broken', 'coming', false),
        },
      },
      {
        name: 'rolled back',
        at: { phase: 'Failed' },
        event: /Canary failed/,
        shows: rolledBack(
          '2-broken',
          "Rolled back as the canary's pods did not become ready in time",
        ),
      },
    ],
  },

  stranded: {
    target: { deadline: 30 },
    breaksPrimary: true,
    spec: { analysis: { stepWeights: [50] } },
    objects: refusalOfPrimary,
    moments: [
      {
        name: 'promotion has broken the primary',
        push: '2',
        at: { phase: 'Failed', canaryWeight: 100 },
        isBusy: true,
        routed: 100,
        shows: {
          health: 'degraded',
          message: containing('The canary has all the traffic'),
          version: '2',
          serving: '2',
          replicas: ONE_POD,
          weight: 100,
          aborted: true,
        },
      },
    ],
  },

  suspended: {
    spec: { revertOnDeletion: true, analysis: { stepWeight: 10 } },
    moments: [
      { push: '2', at: { canaryWeight: 10 } },
      {
        name: 'suspended in a run',
        patch: { spec: { suspend: true } },
        routed: 10,
        shows: {
          health: 'paused',
          pause: 'Suspended',
          weight: 10,
          ...next('2', 'coming', true),
        },
      },
      {
        name: 'being deleted, with its Service still on the primary',
        patch: {
          metadata: {
            finalizers: ['finalizer.flagger.app', 'example.com/held'],
          },
        },
        remove: true,
        at: { phase: 'Terminating' },
        event: /Terminated canary/,
        shows: { health: 'progressing', pause: undefined, serving: '1' },
      },
    ],
  },

  unchecked: {
    spec: { skipAnalysis: true, analysis: { stepWeight: 50 } },
    moments: [
      {
        push: '2',
        ...succeeds(),
        shows: { ...settledOn('2'), strategy: 'other', checks: undefined },
      },
    ],
  },

  rivals: {
    spec: { analysis: { stepWeight: 50 } },
    moments: [
      {
        name: 'a second Canary names the target',
        apply: (namespace: string) =>
          canary(namespace, { analysis: { stepWeight: 10 } }, 'copy'),
        shows: {
          ...settledOn('1'),
          health: 'unknown',
          message: containing('The Canaries web, copy all release'),
        },
      },
    ],
  },

  'wrong-selector': {
    target: { selector: { tier: 'web' } },
    spec: { analysis: { stepWeight: 50 } },
    before: [
      {
        name: 'Flagger cannot copy the target',
        at: { phase: 'Initializing' },
        event: /matchLabels/,
        when: ({ canary: it, events }) =>
          events.some(e => e.lastTimestamp > it.status.lastTransitionTime),
        shows: {
          health: 'progressing',
          message: containing('matchLabels must contain one of'),
          serving: '1',
          replicas: ONE_POD,
        },
      },
    ],
  },
};

/** Every moment that says what is shown, in order. */
export const MOMENTS = Object.entries(STORIES).flatMap(([story, it]) =>
  [...(it.before ?? []), ...(it.moments ?? [])]
    .filter(({ shows }) => shows)
    .map(moment => ({ story, ...moment })),
);
