import { join } from 'node:path';
import type { ControlPlane } from '../../kubernetes/startControlPlane';
import { bootstrap, type FluxOptions } from '../../standIns/flux/bootstrap';
import { FLUX_KINDS } from '../../standIns/flux/kinds';
import { type Running, stopAndThrow } from '../../support/lifecycle';
import { workDir } from '../../support/paths';
import { freePort, LOOPBACK } from '../../support/ports';
import { type Daemon, startDaemon } from '../../support/processes';
import { installControllerCrds } from '../crds';

export const FLUX_PROGRAMS = [
  'source-controller',
  'kustomize-controller',
  'helm-controller',
];

const COMMON_ARGS = [
  // "0" switches a listener off. Profiling shares that of the metrics.
  '--metrics-addr=0',
  '--health-addr=0',
  '--events-addr=',
  '--enable-leader-election=false',
  '--log-encoding=console',
  // The default is 30 seconds, at each level of a chain.
  '--requeue-dependency=2s',
];

export interface Flux extends Running {
  /** After a restart, they reconcile every object as they do when its interval is over. */
  restart(): Promise<void>;
}

/**
 * Starts Flux's real source, kustomize and helm controllers. Their one listener serves
 * artifacts on loopback. Health checks and Helm's waits need `controllerManager: true` and
 * the pod stand-in.
 */
export async function startFlux(
  cluster: ControlPlane,
  options: FluxOptions = {},
): Promise<Flux> {
  await installControllerCrds(cluster, FLUX_KINDS);
  const logs = workDir('flux-logs', options.dir);
  const scratch = workDir('flux');
  const storage = workDir('artifacts', join(scratch.path, 'artifacts'));
  const address = `${LOOPBACK}:${await freePort()}`;
  const storageArgs = [
    `--storage-path=${storage.path}`,
    `--storage-addr=${address}`,
    `--storage-adv-addr=${address}`,
  ];

  const launch = (command: string) =>
    startDaemon({
      name: `${command} of ${cluster.name}`,
      command,
      args: [
        ...COMMON_ARGS,
        ...(command === 'source-controller' ? storageArgs : []),
      ],
      cwd: scratch.path,
      logFile: join(logs.path, `${command}.log`),
      env: {
        // They have no flag for it.
        KUBECONFIG: cluster.kubeconfig,
        // Keeps them from the user's credentials for Git, Helm and registries.
        HOME: scratch.path,
        DOCKER_CONFIG: scratch.path,
        XDG_CONFIG_HOME: undefined,
        XDG_CACHE_HOME: undefined,
        TMPDIR: scratch.path,
        SOURCE_CONTROLLER_LOCALHOST: undefined,
      },
    });
  const daemons: Daemon[] = [];
  const end = () =>
    Promise.all(daemons.splice(0).map(daemon => daemon.stop('SIGKILL')));
  // One by one, so that artifacts are served before anything asks for them.
  async function restart() {
    await end();
    for (const command of FLUX_PROGRAMS) {
      const daemon = launch(command);
      daemons.push(daemon);
      await daemon.ready(async () =>
        daemon.logs().includes('Starting workers'),
      );
    }
  }
  async function stop() {
    await end();
    await Promise.all([scratch.dispose(), logs.dispose()]);
  }
  const following = await restart()
    .then(() => bootstrap(cluster, options))
    .catch(stopAndThrow(stop));
  return { restart, stop: () => following.stop().then(stop) };
}
