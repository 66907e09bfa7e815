import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram } from '../support/programs';
import {
  copyTree,
  nobodyCanRun,
  type UnprivilegedHome,
  unprivilegedHome,
} from '../support/unprivilegedHome';

function findPrograms(): string {
  const program = findProgram('postgres');
  if (!program) {
    throw new Error(
      'PostgreSQL is not on PATH. scripts/test, scripts/soak and scripts/demo --postgres install it.',
    );
  }
  return dirname(realpathSync(program));
}

/** Copies an installation. Conda writes its path into the programs, so that is rewritten in place. */
function relocate(from: string, to: string): void {
  for (const part of ['bin', 'lib', 'share'])
    if (existsSync(join(from, part)))
      copyTree(join(from, part), join(to, part));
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

/** Where, and as whom, PostgreSQL runs. `bin` holds `postgres` and `initdb`. */
export async function serverHome(
  dir: string,
): Promise<UnprivilegedHome & { bin: string }> {
  let bin = findPrograms();
  const home = await unprivilegedHome(dir, async path => {
    if (!(await nobodyCanRun(join(bin, 'postgres')))) {
      relocate(dirname(bin), path);
      bin = join(path, 'bin');
    }
    copyTree(join(dir, 'password'), join(path, 'password'));
  });
  return { ...home, bin };
}
