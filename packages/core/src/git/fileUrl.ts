import type { GitHost, Repository } from './repositoryUrl';

/**
 * The address of a file's page, in the form that Backstage's reader for each
 * host expects.
 *
 * @public
 */
export const FILE_URL_PATTERNS: Readonly<Record<GitHost, string>> = {
  github: '{url}/blob/{branch}/{path}',
  gitlab: '{url}/-/blob/{branch}/{path}',
  bitbucket: '{url}/src/{branch}/{path}',
  'bitbucket-server': '{url}/browse/{path}?at={branch}',
  gitea: '{url}/src/branch/{branch}/{path}',
  azure: '{url}?path=/{path}&version=GB{branch}',
};

const encodePath = (path: string) =>
  path.toWellFormed().split('/').map(encodeURIComponent).join('/');

/**
 * The URL of a file on a branch, or nothing if the pattern needs a repository
 * or a host that is not known. A pattern may hold `{url}`, `{host}`, `{repo}`,
 * `{branch}` and `{path}`.
 *
 * @public
 */
export function fileUrl(
  repository: Repository | undefined,
  file: { branch: string; path: string },
  pattern = repository?.host && FILE_URL_PATTERNS[repository.host],
): string | undefined {
  const [host, ...repo] = repository?.label.split('/') ?? [];
  const values = new Map([
    [
      '{url}',
      repository?.webUrl ?? (repository && `https://${repository.label}`),
    ],
    ['{host}', host],
    ['{repo}', repo.join('/')],
    ['{branch}', encodePath(file.branch)],
    ['{path}', encodePath(file.path)],
  ]);
  const parts = pattern
    ?.split(/(\{\w+\})/)
    .map(part => (values.has(part) ? values.get(part) || undefined : part));
  return parts?.includes(undefined) ? undefined : parts?.join('');
}
