import { join } from 'node:path';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import { ARGO_API, ARGO_KINDS } from '../standIns/rollouts/model';
import { startMetricsStandIn } from '../standIns/rollouts/startMetricsStandIn';
import { workDir } from '../support/paths';
import { startDaemon } from '../support/processes';
import { installControllerCrds } from './crds';

export const ARGO_ROLLOUTS_PROGRAMS = ['rollouts-controller'];

const KINDS = [
  ...ARGO_KINDS,
  { apiVersion: ARGO_API, kind: 'Experiment', plural: 'experiments' },
  {
    apiVersion: ARGO_API,
    kind: 'ClusterAnalysisTemplate',
    plural: 'clusteranalysistemplates',
    clusterScoped: true,
  },
];

/**
 * Starts the real Argo Rollouts controller, which listens on no port. The control plane
 * needs `controllerManager: true` and the pod stand-in.
 */
export async function startArgoRollouts(
  cluster: ControlPlane,
  options: { dir?: string } = {},
): Promise<{ stop(): Promise<void> }> {
  await installControllerCrds(cluster, KINDS);
  const dir = workDir('rollouts', options.dir);
  const metrics = await startMetricsStandIn();
  const controller = startDaemon({
    name: `rollouts-controller of ${cluster.name}`,
    command: 'rollouts-controller',
    logFile: join(dir.path, 'rollouts-controller.log'),
    cwd: dir.path,
    args: [
      `--kubeconfig=${cluster.kubeconfig}`,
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

  async function stop() {
    await controller.stop('SIGKILL');
    await metrics.stop();
    await dir.dispose();
  }

  await controller
    .ready(async () => controller.logs().includes('Started rollout workers'))
    .catch(async error => {
      await stop();
      throw error;
    });
  return { stop };
}
