import { rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { repoPath } from './paths';
import { run } from './processes';

/** Builds the `capstan` command if need be, links it into the folder, and gives a PATH that has it. */
export async function pathWithCapstan(folder: string): Promise<string> {
  await run(repoPath('scripts/capstan'), ['--help']);
  const link = join(folder, 'capstan');
  rmSync(link, { force: true });
  symlinkSync(repoPath('packages/cli/bin/capstan.js'), link);
  return `${folder}${delimiter}${process.env.PATH}`;
}
