import type { ControlPlane } from '../kubernetes/startControlPlane';
import type { Running } from '../support/lifecycle';
import { workDir } from '../support/paths';
import { releaseCrds } from './crds';
import { startController } from './startController';

export const KRO_PROGRAMS = ['kro-controller'];
export const KRO_CRD = 'resourcegraphdefinitions.kro.run';

/** Starts the real kro, which listens on no port. It needs CAPSTAN_UPSTREAM_CRDS. */
export async function startKro(
  cluster: ControlPlane,
  options: { dir?: string } = {},
): Promise<Running> {
  await cluster.admin.apply(await releaseCrds(cluster, KRO_CRD));
  return startController(cluster, {
    command: 'kro-controller',
    dir: workDir('kro', options.dir),
    isReady: logs => logs.includes('Starting workers'),
    args: [
      // "0" switches a listener off. Only a debug build serves profiles.
      '--metrics-bind-address=0',
      '--health-probe-bind-address=0',
      '--pprof-bind-address=127.0.0.1:0',
      '--zap-log-level=info',
      // The default lets the pause between retries grow to a quarter of an hour.
      '--dynamic-controller-rate-limiter-max-delay=5s',
    ],
    env: {},
  });
}
