import { copyFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { LOOPBACK } from '../support/ports';
import { run, startDaemon } from '../support/processes';
import { findProgram } from '../support/programs';
import { nobodyCanRun, unprivilegedHome } from '../support/unprivilegedHome';

/** Everything that would listen elsewhere or call out is off. */
const appIni = (data: string, port: number) => `
RUN_MODE = prod
WORK_PATH = ${data}
[server]
HTTP_ADDR = ${LOOPBACK}
HTTP_PORT = ${port}
ROOT_URL = http://${LOOPBACK}:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[service]
DISABLE_REGISTRATION = true
[webhook]
ALLOWED_HOST_LIST = loopback
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[mirror]
ENABLED = false
[oauth2]
ENABLED = false
[log]
LEVEL = Warn
`;

export interface GiteaServer {
  /** Runs `gitea ARGS…` on this server's data, and gives its output. */
  cli(args: string[]): Promise<string>;
  stop(options: { keepData: boolean }): Promise<void>;
}

/** Starts Gitea's own process, with its data in `dir`. */
export async function startGiteaServer(
  dir: string,
  port: number,
): Promise<GiteaServer> {
  const found = findProgram('gitea');
  if (!found) throw new Error('gitea is not on PATH');
  let program = realpathSync(found);
  const home = await unprivilegedHome(dir, async path => {
    if (await nobodyCanRun(program)) return;
    copyFileSync(program, join(path, 'gitea'));
    program = join(path, 'gitea');
  });
  const data = join(home.path, 'data');
  const config = join(home.path, 'app.ini');
  const context = {
    user: home.user,
    cwd: home.path,
    env: { HOME: home.path, GITEA_WORK_DIR: data, USER: undefined },
  };
  // Gitea adds its secrets to the file, so it must own it.
  await run('tee', [config], { ...context, input: appIni(data, port) });
  const cli = async (args: string[]) =>
    String(await run(program, [...args, '--config', config], context)).trim();

  const daemon = startDaemon({
    ...context,
    name: 'Gitea',
    command: program,
    args: ['web', '--config', config],
    logFile: join(dir, 'gitea.log'),
  });
  async function stop(options: { keepData: boolean }) {
    await daemon.stop();
    home.leave(options);
  }
  try {
    await daemon.ready(
      async () => (await fetch(`http://${LOOPBACK}:${port}/api/healthz`)).ok,
    );
    // The hooks name the program and the config, whose paths change between runs.
    await cli(['admin', 'regenerate', 'hooks']);
  } catch (error) {
    await stop({ keepData: false });
    throw error;
  }
  return { cli, stop };
}
