import { join } from 'node:path';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import { type Running, stopAndThrow } from '../support/lifecycle';
import { workDir } from '../support/paths';
import { startDaemon } from '../support/processes';

/** Runs a real controller against a cluster, with its log in `dir`, until it is ready. */
export async function startController(
  cluster: ControlPlane,
  options: {
    command: string;
    args: string[];
    env: Record<string, string | undefined>;
    dir: ReturnType<typeof workDir>;
    /** A server that only this controller uses, and that stops with it. */
    helper?: Running;
    isReady(logs: string): boolean | Promise<boolean>;
  },
): Promise<Running> {
  const { command, args, env, dir } = options;
  const daemon = startDaemon({
    name: `${command} of ${cluster.name}`,
    command,
    args: [`--kubeconfig=${cluster.kubeconfig}`, ...args],
    env,
    cwd: dir.path,
    logFile: join(dir.path, `${command}.log`),
  });
  async function stop() {
    await daemon.stop('SIGKILL');
    await options.helper?.stop();
    await dir.dispose();
  }
  await daemon
    .ready(async () => options.isReady(daemon.logs()))
    .catch(stopAndThrow(stop));
  return { stop };
}
