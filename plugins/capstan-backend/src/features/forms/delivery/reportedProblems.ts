import type {
  FolderFailure,
  GitSettings,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { parseRepositoryUrl } from '@capstan-gitops/core';
import { posix } from 'node:path';
import type { DeliveryProblem } from './FolderCheck';

/** Whether a path of a repository is the other, or lies under it. */
export const liesIn = (path: string, folder: string): boolean =>
  posix.join('/', path, '/').startsWith(posix.join('/', folder, '/'));

/**
 * The delivery providers' failures that concern a form's folder. They cover
 * causes outside the Katalog. Each one's `file` is the path that its provider follows.
 */
export function reportedProblems(
  failures: FolderFailure[],
  { url, folder, branch }: GitSettings,
): DeliveryProblem[] {
  const label = parseRepositoryUrl(url)?.label.toLowerCase();
  const revisions = ['HEAD', ...(branch ? [branch] : ['main', 'master'])];
  return failures
    .filter(
      ({ repository, path, revision, isRecursive }) =>
        repository.toLowerCase() === label &&
        revisions.includes(revision) &&
        (liesIn(path, folder) || (isRecursive && liesIn(folder, path))),
    )
    .map(({ path: file, message }) => ({ file, folder, message }));
}
