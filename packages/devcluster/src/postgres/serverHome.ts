import {
  chmodSync,
  cpSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { run, type User } from '../support/processes';

const NOBODY: User = { uid: 65534, gid: 65534 };

/** Where, and as whom, PostgreSQL runs. */
interface ServerHome {
  /** Holds `data`. */
  path: string;
  /** Holds `postgres` and `initdb`. */
  bin: string;
  user?: User;
  /** Call it once the server has stopped. */
  leave(options: { keepData: boolean }): void;
}

function findPrograms(): string {
  const program = (process.env.PATH ?? '')
    .split(delimiter)
    .map(folder => join(folder, 'postgres'))
    .find(existsSync);
  if (!program) {
    throw new Error(
      'PostgreSQL is not on PATH. scripts/test, scripts/soak and scripts/demo --postgres install it.',
    );
  }
  return dirname(realpathSync(program));
}

const copy = (from: string, to: string) =>
  cpSync(from, to, { recursive: true, verbatimSymlinks: true });

/** Copies an installation. Conda writes its path into the programs, so that is rewritten in place. */
function relocate(from: string, to: string): void {
  for (const part of ['bin', 'lib', 'share'])
    if (existsSync(join(from, part))) copy(join(from, part), join(to, part));
  const old = Buffer.from(from).toString('latin1');
  if (old.length < to.length) return;
  for (const name of ['postgres', 'initdb']) {
    const program = join(to, 'bin', name);
    const bytes = readFileSync(program, 'latin1');
    writeFileSync(
      program,
      bytes.replaceAll(old, to.padEnd(old.length, '/')),
      'latin1',
    );
  }
}

/**
 * PostgreSQL refuses to run as root, and another user may be unable to enter the
 * checkout. So root runs it as `nobody`, on a copy in /tmp of whatever it needs.
 */
export async function serverHome(dir: string): Promise<ServerHome> {
  let bin = findPrograms();
  if (process.getuid?.() !== 0) return { path: dir, bin, leave() {} };

  // Short, so that it fits where the installation's path stood.
  const path = mkdtempSync('/tmp/pg-');
  const isReachable = await run(join(bin, 'postgres'), ['--version'], {
    user: NOBODY,
    cwd: '/',
  }).then(
    () => true,
    () => false,
  );
  if (!isReachable) {
    relocate(dirname(bin), path);
    bin = join(path, 'bin');
  }
  const [kept, data] = [join(dir, 'data'), join(path, 'data')];
  if (existsSync(kept)) {
    copy(kept, data);
    chmodSync(data, 0o700);
  }
  copy(join(dir, 'password'), join(path, 'password'));
  await run('chown', ['-hR', `${NOBODY.uid}:${NOBODY.gid}`, path]);

  return {
    path,
    bin,
    user: NOBODY,
    leave({ keepData }) {
      if (keepData && existsSync(data)) {
        rmSync(`${kept}.new`, { recursive: true, force: true });
        copy(data, `${kept}.new`);
        rmSync(kept, { recursive: true, force: true });
        renameSync(`${kept}.new`, kept);
      }
      rmSync(path, { recursive: true, force: true });
    },
  };
}
