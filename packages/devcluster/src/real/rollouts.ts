import type { ControlPlane } from '../kubernetes/startControlPlane';
import { standInKind } from '../standIns/crds';
import { ARGO_API, ARGO_KINDS } from '../standIns/rollouts/model';
import { startMetricsStandIn } from '../standIns/rollouts/startMetricsStandIn';
import type { Running } from '../support/lifecycle';
import { workDir } from '../support/paths';
import { installControllerCrds } from './crds';
import { startController } from './startController';

export const ARGO_ROLLOUTS_PROGRAMS = ['rollouts-controller'];

const KINDS = [
  ...ARGO_KINDS,
  standInKind(ARGO_API, 'Experiment'),
  standInKind(ARGO_API, 'ClusterAnalysisTemplate', { clusterScoped: true }),
];

/**
 * Starts the real Argo Rollouts controller, which listens on no port. The control plane
 * needs `controllerManager: true` and the pod stand-in.
 */
export async function startArgoRollouts(
  cluster: ControlPlane,
  options: { dir?: string } = {},
): Promise<Running> {
  await installControllerCrds(cluster, KINDS);
  const dir = workDir('rollouts', options.dir);
  const metrics = await startMetricsStandIn();
  return startController(cluster, {
    command: 'rollouts-controller',
    dir,
    helper: metrics,
    isReady: logs => logs.includes('Started rollout workers'),
    args: [
      '--leader-elect=false',
      // These two can be neither switched off nor bound to loopback. Given no valid
      // port, the controller logs an error and goes on without them.
      '--metricsPort=-1',
      '--healthzPort=-1',
      '--qps=200',
      '--burst=400',
    ],
    // Go uses no proxy for loopback, where the API server is.
    env: {
      HTTP_PROXY: metrics.url,
      HTTPS_PROXY: metrics.url,
      NO_PROXY: undefined,
      no_proxy: undefined,
    },
  });
}
