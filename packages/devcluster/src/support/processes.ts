import { execFile, spawn } from 'node:child_process';
import { closeSync, fstatSync, openSync, readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { messageOf, waitFor } from './waitFor';

type Env = Record<string, string | undefined>;

export interface User {
  uid: number;
  gid: number;
}

const INHERITED_SETTINGS =
  /^(KUBECONFIG|KUBERNETES_|APP_CONFIG_|BACKSTAGE_ENV$|ETCD_|GIT_|(https?|all)_proxy$)/i;

/** The environment, less whatever could point a child at the user's own systems. */
export function isolatedEnv(extra: Env = {}): NodeJS.ProcessEnv {
  const env = { ...process.env };
  for (const name of Object.keys(env)) {
    if (INHERITED_SETTINGS.test(name)) delete env[name];
  }
  return Object.assign(env, extra);
}

/** Runs a command to its end and gives its output, or rejects with its error output. */
export function run(
  command: string,
  args: string[],
  options: {
    env?: Env;
    input?: string | Buffer;
    cwd?: string;
    user?: User;
  } = {},
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const child = execFile(
      command,
      args,
      {
        ...options.user,
        cwd: options.cwd,
        env: isolatedEnv(options.env),
        encoding: 'buffer',
        maxBuffer: 2 ** 28,
      },
      (error, stdout, stderr) =>
        error
          ? reject(new Error(error.message || `${stderr}`))
          : resolve(stdout),
    );
    // A command that exits without reading is reported by its exit code.
    child.stdin?.on('error', () => {}).end(options.input);
  });
}

// The shell becomes the program, so the pid is the program's. Its background job waits
// on a pipe that only the parent holds, and kills the process group when that closes,
// which the kernel does however the parent ends.
const DIE_WITH_PARENT =
  'exec 3<&0; (read -r _ <&3; kill -s KILL 0) & exec "$@" </dev/null 3<&-';

export interface Daemon {
  pid: number;
  /** Resolves, with the exit code or signal, when the program has ended. */
  exited: Promise<string>;
  /** What this run of the program has printed. */
  logs(): string;
  /** Waits for `check`; if the program ends first, or time runs out, rejects with its log's tail. */
  ready(check: () => Promise<boolean>, timeoutMs?: number): Promise<void>;
  /** Sends the signal, and SIGKILL ten seconds later if need be. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Starts a long-running program that cannot outlive this process. */
export function startDaemon(options: {
  name: string;
  command: string;
  args: string[];
  logFile: string;
  cwd?: string;
  env?: Env;
  user?: User;
}): Daemon {
  const { name, command, args, logFile, cwd } = options;
  const log = openSync(logFile, 'a');
  const logStart = fstatSync(log).size;
  const child = spawn(
    '/bin/sh',
    ['-c', DIE_WITH_PARENT, 'sh', command, ...args],
    {
      ...options.user,
      cwd,
      env: isolatedEnv(options.env),
      detached: true,
      stdio: ['pipe', log, log],
    },
  );
  closeSync(log);

  const ended = new AbortController();
  const exited = new Promise<string>(resolve => {
    child.once('error', error => resolve(error.message));
    child.once('exit', (code, signal) =>
      resolve(signal ?? `exit code ${code}`),
    );
  }).then(how => {
    child.stdin?.destroy();
    ended.abort(new Error(`${name} ended (${how})`));
    return how;
  });
  const logs = () =>
    stripVTControlCharacters(
      readFileSync(logFile).subarray(logStart).toString(),
    );

  async function stop(signal: NodeJS.Signals = 'SIGTERM') {
    child.kill(signal);
    // A frozen program could not act on the signal.
    child.kill('SIGCONT');
    const timer = setTimeout(() => child.kill('SIGKILL'), 10_000);
    await exited;
    clearTimeout(timer);
  }

  async function ready(check: () => Promise<boolean>, timeoutMs = 120_000) {
    try {
      await waitFor(check, {
        timeoutMs,
        description: name,
        signal: ended.signal,
      });
    } catch (error) {
      await stop('SIGKILL');
      const tail = logs().trimEnd().split('\n').slice(-25).join('\n');
      throw new Error(`${messageOf(error)}. The end of ${logFile}:\n${tail}`);
    }
  }

  return { pid: child.pid ?? NaN, exited, logs, ready, stop };
}
