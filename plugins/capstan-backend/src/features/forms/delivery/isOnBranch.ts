import type {
  FolderFailure,
  GitSettings,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { parseRepositoryUrl } from '@capstan-gitops/core';

/** Picks the followed folders that are on the branch which a form writes to. */
export function isOnBranch({ url, branch }: GitSettings) {
  const label = parseRepositoryUrl(url)?.label.toLowerCase();
  const revisions = ['HEAD', ...(branch ? [branch] : ['main', 'master'])];
  return (folder: Pick<FolderFailure, 'repository' | 'revision'>) =>
    folder.repository.toLowerCase() === label &&
    revisions.includes(folder.revision);
}
