import { readFileSync } from 'node:fs';
import { parseManifests } from '../../kubernetes/objects';
import { startControlPlane } from '../../kubernetes/startControlPlane';
import { fixturesPath } from '../../support/fixtures';
import { waitFor } from '../../support/waitFor';
import { startPodStandIn } from '../startPodStandIn';
import { startRolloutStandIn } from './startRolloutStandIn';

// The demo's and the browser's tests always use the stand-in CRDs.
const realCrds = process.env.CAPSTAN_FIXTURES
  ? ['rollouts', 'analysisruns']
  : [];
const analysis = { templates: [{ templateName: 'success-rate' }] };

let cluster;
let standIns = [];

beforeAll(async () => {
  cluster = await startControlPlane({ name: 'lab', controllerManager: true });
  await cluster.admin.apply(
    realCrds.flatMap(name =>
      parseManifests(
        readFileSync(fixturesPath(`crds/argoproj.io_${name}.yaml`), 'utf8'),
      ),
    ),
  );
  standIns = [
    await startPodStandIn(cluster),
    await startRolloutStandIn(cluster, { measurementMs: 10 }),
  ];
}, 120_000);

afterAll(async () => {
  await Promise.all(standIns.map(it => it.stop()));
  await cluster?.stop();
});

/** A Rollout of four pods whose first revision is healthy. */
async function deploy(name, strategy) {
  const manifest = image => ({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Rollout',
    metadata: { name },
    spec: {
      replicas: 4,
      strategy,
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: { containers: [{ name: 'app', image }] },
      },
    },
  });
  const ref = manifest('');
  const rollout = {
    release: image => cluster.admin.apply(manifest(image)),
    setSpec: spec => cluster.admin.patch(ref, { spec }),
    setStatus: status =>
      cluster.admin.patch(ref, { status }, { subresource: 'status' }),
    reaches: expected =>
      waitFor(async () => {
        const { status, metadata } = await cluster.admin.get(ref);
        const observedGeneration = String(metadata.generation);
        expect(status).toMatchObject({ ...expected, observedGeneration });
        return status;
      }),
    async pods() {
      const path = `/api/v1/pods?labelSelector=app=${name}`;
      const { items } = await cluster.admin.request('GET', path);
      return items.map(pod => pod.metadata.name);
    },
  };
  await rollout.release('app:1');
  const { stableRS } = await rollout.reaches({ phase: 'Healthy' });
  return { ...rollout, first: stableRS };
}

describe(`the Rollout stand-in, with ${realCrds.length ? 'the real' : 'its own'} CRDs`, () => {
  it('walks a canary by pods through analysis and pauses', async () => {
    const rollout = await deploy('pods', {
      canary: {
        steps: [
          { setWeight: 25 },
          { analysis },
          { pause: {} },
          { setWeight: 50 },
          { pause: { duration: '1s' } },
          { pause: {} },
        ],
      },
    });
    await rollout.release('app:2');
    const paused = { phase: 'Paused', replicas: 4, stableRS: rollout.first };
    await rollout.reaches({
      ...paused,
      currentStepIndex: 2,
      updatedReplicas: 1,
    });
    await rollout.setStatus({ pauseConditions: null });
    const { currentPodHash } = await rollout.reaches({
      ...paused,
      currentStepIndex: 5,
      updatedReplicas: 2,
    });
    await rollout.setStatus({ pauseConditions: null });
    const done = await rollout.reaches({ phase: 'Healthy', replicas: 4 });
    expect(done.stableRS).toBe(currentPodHash);
  });

  it('obeys abort, retry, pause, resume, full promotion and restart', async () => {
    const rollout = await deploy('routed', {
      canary: {
        trafficRouting: {},
        abortScaleDownDelaySeconds: 1,
        steps: [{ setWeight: 10 }, { pause: {} }],
      },
    });
    const weight = value => ({ weights: { canary: { weight: value } } });
    await rollout.release('app:2');
    await rollout.reaches({ phase: 'Paused', canary: weight(10), replicas: 5 });
    await rollout.setStatus({ abort: true });
    await rollout.reaches({
      phase: 'Degraded',
      canary: weight(0),
      replicas: 4,
    });
    await rollout.setSpec({ paused: true });
    await rollout.setStatus({ abort: false });
    await rollout.reaches({ message: 'manually paused', currentStepIndex: 0 });
    await rollout.setSpec({ paused: false });
    await rollout.reaches({ message: 'CanaryPauseStep', currentStepIndex: 1 });
    await rollout.setStatus({ promoteFull: true });
    await rollout.reaches({ phase: 'Healthy', currentStepIndex: 2 });

    const before = await rollout.pods();
    const restartAt = new Date(Date.now() + 1000)
      .toISOString()
      .replace(/\.\d+/, '');
    await rollout.setSpec({ restartAt });
    await rollout.reaches({ phase: 'Healthy', restartedAt: restartAt });
    expect((await rollout.pods()).filter(it => before.includes(it))).toEqual(
      [],
    );
  });

  it('aborts a blue-green that fails its analysis, and switches to a good one', async () => {
    const rollout = await deploy('colours', {
      blueGreen: {
        activeService: 'colours',
        autoPromotionEnabled: false,
        prePromotionAnalysis: analysis,
        postPromotionAnalysis: analysis,
      },
    });
    const onFirst = { blueGreen: { activeSelector: rollout.first } };
    await rollout.release('app:2-flaky');
    const { message } = await rollout.reaches({ ...onFirst, abort: true });
    expect(message).toMatch(/revision 2: Metric "success-rate" failed/);

    await rollout.release('app:3');
    const waiting = await rollout.reaches({ ...onFirst, phase: 'Paused' });
    await rollout.setStatus({ pauseConditions: null });
    await rollout.reaches({
      phase: 'Healthy',
      blueGreen: {
        activeSelector: waiting.blueGreen.previewSelector,
        postPromotionAnalysisRunStatus: { status: 'Successful' },
      },
    });
  });
});
