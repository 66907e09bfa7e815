import {
  chmodSync,
  cpSync,
  existsSync,
  mkdtempSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { join } from 'node:path';
import { run, type User } from './processes';

const NOBODY: User = { uid: 65534, gid: 65534 };

/** Where, and as whom, a server runs. */
export interface UnprivilegedHome {
  /** Holds `data`. */
  path: string;
  user?: User;
  /** Call it once the server has stopped. */
  leave(options: { keepData: boolean }): void;
}

export const copyTree = (from: string, to: string): void =>
  cpSync(from, to, { recursive: true, verbatimSymlinks: true });

export function nobodyCanRun(program: string): Promise<boolean> {
  return run(program, ['--version'], { user: NOBODY, cwd: '/' }).then(
    () => true,
    () => false,
  );
}

/**
 * PostgreSQL and Gitea refuse to run as root, and another user may be unable to enter
 * the checkout. So root runs them as `nobody`, on a copy of `dir/data` in /tmp.
 *
 * @param furnish - Copies whatever else the server needs into that folder.
 */
export async function unprivilegedHome(
  dir: string,
  furnish: (path: string) => Promise<void>,
): Promise<UnprivilegedHome> {
  if (process.getuid?.() !== 0) return { path: dir, leave() {} };

  // Short, so that it fits where an installation's path stood in its programs.
  const path = mkdtempSync('/tmp/cs-');
  await furnish(path);
  const [kept, data] = [join(dir, 'data'), join(path, 'data')];
  if (existsSync(kept)) {
    copyTree(kept, data);
    chmodSync(data, 0o700);
  }
  await run('chown', ['-hR', `${NOBODY.uid}:${NOBODY.gid}`, path]);

  return {
    path,
    user: NOBODY,
    leave({ keepData }) {
      if (keepData && existsSync(data)) {
        rmSync(`${kept}.new`, { recursive: true, force: true });
        copyTree(data, `${kept}.new`);
        rmSync(kept, { recursive: true, force: true });
        renameSync(`${kept}.new`, kept);
      }
      rmSync(path, { recursive: true, force: true });
    },
  };
}
