import fc from 'fast-check';
import { replicaSetKind } from '../kubernetes';
import { applicationKind } from './argocd/applications';
import { alertFor, project } from './argoRollouts/__testUtils__/objects';
import { applicableActions, patchesFor } from './argoRollouts/actions';
import { analysisRunKind, experimentKind } from './argoRollouts/analysis';
import { offerOf } from './argoRollouts/offers';
import { readRollout } from './argoRollouts/placement';

const OPTIONS = { seed: 11, numRuns: 500 };
const junk = fc.oneof(
  fc.jsonValue({ maxDepth: 1 }),
  fc.constantFrom(
    -1,
    0,
    1e300,
    0.5,
    '',
    '9'.repeat(400),
    '__proto__',
    '+275760-09-13T00:00:00Z',
    '9999-12-31T23:59:59Z',
  ),
);

/** The sample, with any of its fields left out or replaced by anything. */
function damaged(sample) {
  let intact = fc.constant(sample);
  if (Array.isArray(sample)) intact = fc.tuple(...sample.map(damaged));
  else if (typeof sample === 'object')
    intact = fc.record(
      Object.fromEntries(
        Object.entries(sample).map(([key, value]) => [key, damaged(value)]),
      ),
    );
  return fc.oneof(
    { arbitrary: intact, weight: 12 },
    junk,
    fc.constant(undefined),
  );
}

const at = '2026-01-01T00:00:00Z';
const metadata = {
  name: 'cart',
  annotations: {
    'rollout.argoproj.io/revision': '2',
    'scale-down-deadline': at,
  },
  labels: { 'rollouts-pod-template-hash': 'new', 'step-index': '1' },
  ownerReferences: [{ kind: 'Rollout', name: 'cart', uid: 'u' }],
};
const steps = [
  { setWeight: 20 },
  { pause: { duration: '1h' } },
  { setCanaryScale: { weight: 5 } },
  { plugin: { name: 'x' } },
];
const rollouts = fc
  .constantFrom(
    { canary: { steps } },
    { canary: { steps, trafficRouting: { maxTrafficWeight: 1000 } } },
    { blueGreen: { autoPromotionSeconds: 30 } },
  )
  .chain(strategy =>
    damaged({
      metadata,
      spec: { replicas: 4, strategy },
      status: {
        currentPodHash: 'new',
        stableRS: 'old',
        currentStepIndex: 1,
        availableReplicas: 4,
        pauseConditions: [{ reason: 'CanaryPauseStep', startTime: at }],
        canary: {
          weights: { canary: { weight: 20 } },
          currentStepAnalysisRunStatus: { name: 'r', status: 'Running' },
        },
        blueGreen: { activeSelector: 'old', previewSelector: 'new' },
      },
    }),
  );
const owned = damaged({
  metadata,
  spec: {
    replicas: 1,
    template: { spec: { containers: [{ image: 'cart:2' }] } },
  },
  status: {
    availableReplicas: 1,
    metricResults: [
      { name: 'm', measurements: [{ value: '0.5', finishedAt: at }] },
    ],
  },
});

describe('objects of any shape', () => {
  it('give a Rollout that can be shown and acted on', () => {
    fc.assert(
      fc.property(rollouts, owned, (raw, part) => {
        const workload = project('Rollout', raw);
        const [replicaSets, runs, experiments] = [
          replicaSetKind,
          analysisRunKind,
          experimentKind,
        ].map(kind => [kind.project(part)].filter(Boolean));
        const { rollout: details, revisions } = readRollout(
          workload.rollout,
          workload.status,
          { replicaSets, runs, experiments },
        );
        expect(
          details.steps.filter(({ state }) => state === 'current').length,
        ).toBeLessThan(2);
        expect(details.steps.every(({ label }) => label)).toBe(true);
        expect(details.stepIndex ?? 0).toBeLessThanOrEqual(
          details.steps.length,
        );
        expect(details.weight?.actual).not.toBeNaN();
        expect(revisions).toHaveLength(1);
        expect(alertFor(workload)).toBeTruthy();
        for (const action of applicableActions(workload.rollout, {
          replicaSets,
        }).actions) {
          expect(patchesFor(action, workload.rollout, new Date())).not.toEqual(
            [],
          );
          expect(offerOf(action, workload.rollout).effect).toBeTruthy();
        }
      }),
      OPTIONS,
    );
  });

  it('give an Application whose links are http', () => {
    const source = { repoURL: 'git@github.com:shop/ops.git', path: 'cart' };
    const sha = 'a'.repeat(40);
    const applications = fc
      .constantFrom(
        { source },
        { sources: [source, source] },
        { sourceHydrator: { drySource: source } },
      )
      .chain(spec =>
        damaged({
          spec: { ...spec, destination: { server: 'https://prod.example' } },
          status: {
            history: [{ revision: sha, revisions: [sha, sha], deployedAt: at }],
            conditions: [{ type: 'SyncError', message: 'why' }],
            resources: [{ group: 'apps', kind: 'Deployment', name: 'cart' }],
          },
        }),
      );
    fc.assert(
      fc.property(applications, raw => {
        const { sync, sources } = applicationKind.project(raw).state;
        expect(sync).toBeTruthy();
        for (const { url = 'https://' } of sources)
          expect(url).toMatch(/^https?:\/\//);
      }),
      OPTIONS,
    );
  });
});
