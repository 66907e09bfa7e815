import { parseManifests } from '../kubernetes/objects';
import { startControlPlane } from '../kubernetes/startControlPlane';
import { startPodStandIn } from '../standIns/startPodStandIn';
import { readTree, repoPath } from '../support/paths';
import { describeWithPrograms } from '../support/programs';
import { waitFor } from '../support/waitFor';
import { ARGO_ROLLOUTS_PROGRAMS, startArgoRollouts } from './rollouts';
import { giveRolloutsAPast } from './rolloutsPast';

const sample = ['checkout', 'storefront']
  .flatMap(name =>
    Object.values(readTree(repoPath('catalog/apps/production', name))),
  )
  .flatMap(text => parseManifests(text))
  .filter(({ kind }) => !['Deployment', 'StatefulSet'].includes(kind));
const [checkout, storefront] = sample.filter(it => it.kind === 'Rollout');

describeWithPrograms(ARGO_ROLLOUTS_PROGRAMS, "the sample's Rollouts", () => {
  let cluster;
  const parts = [];
  const reaches = (ref, expected) =>
    waitFor(
      async () => expect(await cluster.admin.get(ref)).toMatchObject(expected),
      { timeoutMs: 90_000, intervalMs: 500 },
    );

  beforeAll(async () => {
    cluster = await startControlPlane({ name: 'lab', controllerManager: true });
    parts.push(await startPodStandIn(cluster));
    parts.push(await startArgoRollouts(cluster));
    await giveRolloutsAPast(cluster, sample);
    await cluster.admin.apply([checkout, storefront]);
  }, 300_000);

  afterAll(async () => {
    await Promise.all(parts.map(it => it.stop()));
    await cluster?.stop();
  });

  it('start with a blue-green that has passed its analysis and waits', async () => {
    await reaches(storefront, { status: { message: 'BlueGreenPause' } });
    const { blueGreen } = (await cluster.admin.get(storefront)).status;
    expect(blueGreen.prePromotionAnalysisRunStatus.status).toBe('Successful');
  });

  it('start with a canary that waits at 20%, and abort a flaky release', async () => {
    const routes = weight =>
      reaches(
        {
          apiVersion: 'networking.k8s.io/v1',
          kind: 'Ingress',
          metadata: { namespace: 'checkout', name: 'checkout-checkout-canary' },
        },
        {
          metadata: {
            annotations: {
              'nginx.ingress.kubernetes.io/canary-weight': weight,
            },
          },
        },
      );
    await reaches(checkout, {
      metadata: { annotations: { 'rollout.argoproj.io/revision': '3' } },
      status: { message: 'CanaryPauseStep', currentStepIndex: 2 },
    });
    await routes('20');

    const path = '/spec/template/spec/containers/0/image';
    await cluster.admin.patch(
      checkout,
      [{ op: 'replace', path, value: 'checkout:2.9.0-flaky' }],
      { type: 'json' },
    );
    await reaches(checkout, {
      status: {
        abort: true,
        message: expect.stringMatching(/Metric .* Failed/),
      },
    });
    await routes('0');
  });
});
