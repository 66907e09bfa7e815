import { parseManifests, repoPath } from '@capstan-gitops/devcluster';
import { readFileSync } from 'node:fs';

const read = path =>
  parseManifests(readFileSync(repoPath('catalog/apps', path), 'utf8'));

export const SAMPLES = {
  'canary by traffic': read('production/checkout/checkout.yaml'),
  'canary by pods': read('staging/checkout/checkout.yaml'),
  'blue-green': read('production/storefront/storefront.yaml'),
};

/** The sample's template, made to reach each verdict at once, or none. */
export const TEMPLATES = Object.entries({
  Successful: {},
  Failed: { successCondition: 'result < 0' },
  Inconclusive: {
    successCondition: 'result < 0',
    failureCondition: 'result > 1',
  },
  Running: { interval: '1h', count: 2 },
}).map(([verdict, changes]) => {
  const [template] = read('staging/checkout/analysis.yaml');
  const name = verdict.toLowerCase();
  const [metric] = template.spec.metrics;
  const once = { count: 1, interval: undefined, failureLimit: 0 };
  template.spec.metrics = [{ ...metric, ...once, ...changes, name }];
  return { ...template, metadata: { name } };
});

/** A pod that must be ready for this long never becomes available. */
const NO_NEW_PODS = {
  spec: { minReadySeconds: 3600, progressDeadlineSeconds: 7200 },
};
const END_PAUSE = { status: { pauseConditions: null } };
const PAUSE = { spec: { paused: true } };
const ABORT = { status: { abort: true } };

const withSteps = edit => spec => {
  spec.strategy.canary.steps = edit(spec.strategy.canary.steps);
};

const experiment = (verdict, weights = []) => ({
  experiment: {
    templates: ['stable', 'canary'].map((specRef, index) => ({
      name: specRef,
      specRef,
      weight: weights[index],
    })),
    analyses: [
      {
        name: verdict,
        templateName: verdict,
        requiredForCompletion: true,
        args: [{ name: 'image', value: 'experiment' }],
      },
    ],
  },
});

/**
 * How to reach each state. After `edit`, the images in `tags` are released, all but the
 * last in full; then the patches in `then` are sent as kubectl would send them.
 * `verdicts` are those of the analyses, in order. `isBeyondStandIn` marks what the
 * stand-in does not claim to follow.
 */
const ANY = {
  healthy: { tags: ['1'] },
  'new pods do not start': { tags: ['1', '2-broken'] },
  analysing: { verdicts: ['running'] },
  inconclusive: { verdicts: ['inconclusive'] },
  'analysis failed': { verdicts: ['failed'] },
  waiting: {},
  aborted: { then: [ABORT] },
  'aborted while analysing': { verdicts: ['running'], then: [ABORT] },
  'paused while waiting': { then: [PAUSE] },
  'paused while analysing': { verdicts: ['running'], then: [PAUSE] },
  'aborted while paused': { then: [PAUSE, ABORT] },
  'promoted fully, without pods': {
    tags: ['1', '2-broken'],
    then: [{ status: { promoteFull: true } }],
  },
  'invalid spec': {
    then: [{ spec: { progressDeadlineSeconds: 1, minReadySeconds: 2 } }],
    isBeyondStandIn: true,
  },
  'rolling back within the window': {
    edit: spec => {
      spec.rollbackWindow = { revisions: 2 };
    },
    tags: ['1', '2', '1'],
    withLast: NO_NEW_PODS.spec,
    isBeyondStandIn: true,
  },
};

const SWITCHED = { verdicts: ['successful', 'running'], then: [END_PAUSE] };

export const STATES = {
  'canary by traffic': {
    ...ANY,
    'timed pause': { then: [END_PAUSE, END_PAUSE] },
    'past the last step': {
      edit: withSteps(steps => [steps[0], { pause: {} }]),
      then: [NO_NEW_PODS, END_PAUSE],
    },
    experimenting: {
      edit(spec) {
        // nginx cannot split an experiment's traffic.
        spec.strategy.canary.trafficRouting = { smi: {} };
        spec.strategy.canary.steps[1] = experiment('running', [5, 15]);
      },
      isBeyondStandIn: true,
    },
  },
  'canary by pods': {
    ...ANY,
    experimenting: {
      edit: withSteps(steps => steps.with(1, experiment('running'))),
      isBeyondStandIn: true,
    },
    'inconclusive experiment': {
      edit: withSteps(steps => steps.with(1, experiment('inconclusive'))),
      isBeyondStandIn: true,
    },
    'inconclusive in the background': {
      edit({ strategy: { canary } }) {
        canary.analysis = { ...canary.steps[1].analysis, startingStep: 1 };
        canary.analysis.templates = [{ templateName: 'inconclusive' }];
      },
      verdicts: ['running'],
      isBeyondStandIn: true,
    },
  },
  'blue-green': {
    ...ANY,
    'aborted, pods gone': {
      edit: spec => {
        spec.strategy.blueGreen.abortScaleDownDelaySeconds = 1;
      },
      then: [ABORT],
    },
    'waiting, without pods': { then: [NO_NEW_PODS] },
    switched: SWITCHED,
    'switched, inconclusive': {
      ...SWITCHED,
      verdicts: ['successful', 'inconclusive'],
    },
    'switched, without pods': { ...SWITCHED, then: [END_PAUSE, NO_NEW_PODS] },
    'switched, paused': { ...SWITCHED, then: [END_PAUSE, PAUSE] },
  },
};

/** For each action, the state from which it is the first of a pair. */
export const pairStart = (sample, first) =>
  ({
    resume: 'paused while waiting',
    retry: sample === 'blue-green' ? 'aborted, pods gone' : 'aborted',
  })[first] ?? 'waiting';

/** The sample's objects under another name, with two pods, and with no timer that ends. */
export function manifestsFor(sample, name, { verdicts = [], edit }) {
  const original = SAMPLES[sample][0].metadata.name;
  const objects = JSON.parse(
    JSON.stringify(SAMPLES[sample]).replace(
      new RegExp(`"${original}(-canary|-preview)?"`, 'g'),
      `"${name}$1"`,
    ),
  );
  for (const object of objects) {
    object.metadata.namespace = 'default';
    delete object.metadata.annotations;
  }
  const [{ spec }] = objects;
  const { canary, blueGreen } = spec.strategy;
  spec.replicas = 2;
  const analyses = canary
    ? canary.steps.flatMap(step => step.analysis ?? [])
    : [blueGreen.prePromotionAnalysis, blueGreen.postPromotionAnalysis];
  analyses.forEach((analysis, index) => {
    analysis.templates = [{ templateName: verdicts[index] ?? 'successful' }];
  });
  for (const { pause } of canary?.steps ?? [])
    if (pause?.duration) pause.duration = '1h';
  // Below the controller's resync of 15 minutes, past which it does not wait.
  if (blueGreen || canary.trafficRouting)
    (blueGreen ?? canary).abortScaleDownDelaySeconds = 800;
  edit?.(spec);
  return objects;
}
