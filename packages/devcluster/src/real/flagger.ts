import { join } from 'node:path';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import {
  CONFINEMENT_PROGRAMS,
  startConfinedDaemon,
} from '../network/startConfinedDaemon';
import { startAnswersStandIn } from '../standIns/flagger/answers';
import { FLAGGER_KINDS } from '../standIns/flagger/model';
import { type Running, stopAndThrow } from '../support/lifecycle';
import { workDir } from '../support/paths';
import { freePort } from '../support/ports';
import { installControllerCrds } from './crds';

export const FLAGGER_PROGRAMS = ['flagger', ...CONFINEMENT_PROGRAMS];

/** Flagger takes the addresses of its alerts from these. */
const NO_ALERTS = {
  EVENT_WEBHOOK_URL: undefined,
  MSTEAMS_URL: undefined,
  SLACK_URL: undefined,
};

/**
 * Starts the real Flagger, whose queries and webhooks a stand-in answers. The control plane
 * needs `controllerManager: true` and the pod stand-in.
 */
export async function startFlagger(
  cluster: ControlPlane,
  options: { dir?: string } = {},
): Promise<Running> {
  await installControllerCrds(cluster, FLAGGER_KINDS);
  const dir = workDir('flagger', options.dir);
  const answers = await startAnswersStandIn(cluster.admin);
  // Its metrics listen on every interface, and no flag changes that.
  const daemon = await startConfinedDaemon({
    name: `flagger of ${cluster.name}`,
    command: 'flagger',
    args: [
      `-kubeconfig=${cluster.kubeconfig}`,
      `-metrics-server=${answers.url}`,
      `-port=${await freePort()}`,
      '-control-loop-interval=1s',
      '-log-level=info',
    ],
    // Go uses no proxy for loopback, where the API server is.
    env: {
      ...NO_ALERTS,
      HTTP_PROXY: answers.url,
      HTTPS_PROXY: answers.url,
      NO_PROXY: undefined,
      no_proxy: undefined,
    },
    ports: [cluster.port, answers.port],
    cwd: dir.path,
    logFile: join(dir.path, 'flagger.log'),
  });
  async function stop() {
    await daemon.stop('SIGKILL');
    await answers.stop();
    await dir.dispose();
  }
  await daemon
    .ready(async () => daemon.logs().includes('Started operator workers'))
    .catch(stopAndThrow(stop));
  return { stop };
}
