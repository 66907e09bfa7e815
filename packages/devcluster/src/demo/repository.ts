import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { GitHost } from '../git/GitHost';
import { GIT_ENV } from '../git/Repository';
import { startGitServer } from '../git/startGitServer';
import { startGitea } from '../real/gitea';
import { portProblem } from '../support/ports';
import { run } from '../support/processes';
import type { DemoOptions } from './options';
import { type Files, sampleFiles } from './sample';

export interface DemoRepository {
  git: GitHost;
  files: Files;
  /** Those that are new since the last run in this folder, or have changed in catalog/. */
  changed: Files;
  /** Records that the changed files have reached the clusters. */
  markApplied(): void;
}

/** Serves the sample's repository. What was pushed during earlier runs stays. */
export async function startRepository({
  dataDir,
  mode,
  real,
}: DemoOptions): Promise<DemoRepository> {
  const isGitea = real?.includes('Gitea');
  const record = join(dataDir, isGitea ? 'gitea.json' : 'sample.json');
  const last: { port?: number; files: Files } = existsSync(record)
    ? JSON.parse(readFileSync(record, 'utf8'))
    : { files: {} };

  // Annotations and clones hold the address, so keep it if possible.
  const portIsFree = last.port && !(await portProblem(last.port));
  const git = await (isGitea ? startGitea : startGitServer)({
    dataDir: join(dataDir, isGitea ? 'gitea' : 'git'),
    port: portIsFree ? last.port : undefined,
  });

  // Under root, Gitea's data is saved only when the demo stops in order.
  const refs = await run('git', ['ls-remote', git.pushUrl], { env: GIT_ENV });
  if (refs.length === 0) last.files = {};

  const files = sampleFiles(git, mode === 'sample');
  const changed = Object.entries(files).filter(
    ([path, text]) => last.files[path] !== text,
  );
  const removed = Object.keys(last.files)
    .filter(path => !(path in files))
    .map(path => [path, null]);
  if (changed.length + removed.length > 0) {
    await git.commit(
      Object.fromEntries([...changed, ...removed]),
      last.port ? 'Update the sample' : 'Add the sample',
    );
  }

  return {
    git,
    files,
    changed: Object.fromEntries(changed),
    markApplied: () =>
      writeFileSync(record, JSON.stringify({ port: git.port, files })),
  };
}
