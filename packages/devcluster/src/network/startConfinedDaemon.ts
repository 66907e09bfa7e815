import { once } from 'node:events';
import { join } from 'node:path';
import { repoPath, workDir } from '../support/paths';
import { LOOPBACK } from '../support/ports';
import { type Daemon, startDaemon } from '../support/processes';
import { bridgeTo } from './bridge';

/** Both come with Linux. */
export const CONFINEMENT_PROGRAMS = ['unshare', 'ip'];

/**
 * For a program that insists on listening on every interface. It runs in a network
 * namespace of its own, where it reaches nothing but these ports of the host's loopback.
 */
export async function startConfinedDaemon(
  options: Parameters<typeof startDaemon>[0] & { ports: number[] },
): Promise<Daemon> {
  const sockets = workDir('sockets');
  const bridges = options.ports.map(port =>
    bridgeTo({ host: LOOPBACK, port }).listen(join(sockets.path, `${port}`)),
  );
  await Promise.all(bridges.map(bridge => once(bridge, 'listening')));
  const daemon = startDaemon({
    ...options,
    command: 'unshare',
    args: [
      ...['--map-root-user', '--net', process.execPath],
      ...['--require', repoPath('scripts/lib/typescript.js')],
      repoPath('packages/devcluster/src/network/confined.ts'),
      ...[sockets.path, options.command, ...options.args],
    ],
  });
  const exited = daemon.exited.finally(() => {
    for (const bridge of bridges) bridge.close();
    return sockets.dispose();
  });
  return {
    ...daemon,
    exited,
    async stop(signal) {
      await daemon.stop(signal);
      await exited;
    },
  };
}
