import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathWithCapstan } from '../../support/capstanCommand';
import { repoPath, workDir } from '../../support/paths';
import { freePort, LOOPBACK } from '../../support/ports';
import { type Daemon, startDaemon } from '../../support/processes';

export const REPO_SERVER_PROGRAMS = ['argocd', 'redis-server'];

export interface RepoServerOptions {
  /** Keeps the logs here. Default: a temporary folder. */
  dir?: string;
  /** More environment variables for the plugin's sidecar. */
  settings?: Record<string, string>;
  /** More flags for `argocd-repo-server`. */
  repoServerArgs?: string[];
}

export interface RepoServer {
  /** Of its gRPC API, on loopback and without TLS. */
  port: number;
  redisPort: number;
  stop(): Promise<void>;
}

/** The environment that makes `argocd` one of its servers, and keeps it in a folder. */
export function argoCdEnv(server: string, scratch: string) {
  const home = join(scratch, server);
  mkdirSync(home, { recursive: true });
  return {
    ARGOCD_BINARY_NAME: `argocd-${server}`,
    ARGOCD_PLUGINSOCKFILEPATH: join(scratch, 'plugins'),
    ARGOCD_ASK_PASS_SOCK: join(scratch, 'ask-pass.sock'),
    ARGOCD_GPG_ENABLED: 'false',
    ARGOCD_LOG_FORMAT: 'text',
    HOME: home,
    TMPDIR: home,
  };
}

/** Starts Redis, Argo CD's repo-server, and its plugin server with deploy/argocd/plugin.yaml. */
export async function startRepoServer(
  options: RepoServerOptions = {},
): Promise<RepoServer> {
  const logs = workDir('argocd-logs', options.dir);
  // Apart from the logs, since a socket's path must be short.
  const scratch = workDir('argocd');
  mkdirSync(join(scratch.path, 'plugins'));
  const [port, metricsPort, redisPort] = await Promise.all(
    [1, 2, 3].map(freePort),
  );
  const server = (name: string, args: string[], env = {}) =>
    startDaemon({
      name: `argocd-${name}`,
      command: 'argocd',
      args: ['--logformat=text', ...args],
      cwd: scratch.path,
      env: { ...argoCdEnv(name, scratch.path), ...env },
      logFile: join(logs.path, `${name}.log`),
    });

  const PATH = await pathWithCapstan(scratch.path);
  // The repo-server runs this script of its image for every commit. Only a project with
  // signature keys uses the answer.
  writeFileSync(
    join(scratch.path, 'git-verify-wrapper.sh'),
    '#!/bin/sh\ngit verify-commit "$1" 2>&1 || true\n',
    { mode: 0o755 },
  );
  const redis = startDaemon({
    name: 'Redis',
    command: 'redis-server',
    args: ['--bind', LOOPBACK, '--port', `${redisPort}`, '--save', ''],
    cwd: scratch.path,
    logFile: join(logs.path, 'redis.log'),
  });
  const sidecar = server(
    'cmp-server',
    [`--config-dir-path=${repoPath('deploy/argocd')}`],
    { ...options.settings, PATH },
  );
  const repoServer = server(
    'repo-server',
    [
      `--address=${LOOPBACK}`,
      `--port=${port}`,
      `--metrics-address=${LOOPBACK}`,
      `--metrics-port=${metricsPort}`,
      `--redis=${LOOPBACK}:${redisPort}`,
      '--disable-tls',
      '--client-ca-path=',
      '--parallelismlimit=3',
      ...(options.repoServerArgs ?? []),
    ],
    { PATH },
  );
  const daemons: Daemon[] = [redis, sidecar, repoServer];

  async function stop() {
    await Promise.all(daemons.map(daemon => daemon.stop('SIGKILL')));
    await Promise.all([scratch.dispose(), logs.dispose()]);
  }
  try {
    await redis.ready(async () => redis.logs().includes('Ready to accept'));
    await sidecar.ready(async () =>
      existsSync(join(scratch.path, 'plugins/capstan.sock')),
    );
    const health = `http://${LOOPBACK}:${metricsPort}/healthz?full=true`;
    await repoServer.ready(async () => (await fetch(health)).ok);
  } catch (error) {
    await stop();
    throw error;
  }
  return { port, redisPort, stop };
}
