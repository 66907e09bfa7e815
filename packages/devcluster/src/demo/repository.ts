import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type GitServer, startGitServer } from '../git/startGitServer';
import { portProblem } from '../support/ports';
import { type Files, sampleFiles } from './sample';

export interface DemoRepository {
  git: GitServer;
  files: Files;
  /** Those that are new since the last run in this folder, or have changed in catalog/. */
  changed: Files;
  /** Records that the changed files have reached the clusters. */
  markApplied(): void;
}

/** Serves the sample's repository. What was pushed during earlier runs stays. */
export async function startRepository(
  dir: string,
  withSamples: boolean,
): Promise<DemoRepository> {
  const record = join(dir, 'sample.json');
  const last: { port?: number; files: Files } = existsSync(record)
    ? JSON.parse(readFileSync(record, 'utf8'))
    : { files: {} };

  // Annotations and clones hold the address, so keep it if possible.
  const portIsFree = last.port && !(await portProblem(last.port));
  const git = await startGitServer({
    dataDir: join(dir, 'git'),
    port: portIsFree ? last.port : undefined,
  });

  const files = sampleFiles(git.url, withSamples);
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
