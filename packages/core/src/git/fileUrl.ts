import type { GitHost, Repository } from './repositoryUrl';

/**
 * The address of a file's page, in the form that Backstage's reader for each
 * host expects.
 */
export const FILE_URL_PATTERNS: Readonly<Record<GitHost, string>> = {
  github: '{url}/blob/{branch}/{path}',
  gitlab: '{url}/-/blob/{branch}/{path}',
  bitbucket: '{url}/src/{branch}/{path}',
  'bitbucket-server': '{url}/browse/{path}?at={branch}',
  gitea: '{url}/src/branch/{branch}/{path}',
  azure: '{url}?path=/{path}&version=GB{branch}',
};

/** For hosts whose API refuses `HEAD`, but uses the default branch if none is given. */
const DEFAULT_BRANCH_PATTERNS: Partial<Record<GitHost, string>> = {
  'bitbucket-server': '{url}/browse/{path}',
  // Backstage counts the slashes, and Gitea's pages redirect.
  gitea: '{url}/src///{path}',
  azure: '{url}?path=/{path}',
};

const encode = (text: string) => encodeURIComponent(text.toWellFormed());
const encodePath = (path: string) => path.split('/').map(encode).join('/');

/** Backstage's reader for a host takes one segment for the branch. */
function encodeFor(host: GitHost, { branch, path }: GitFile): GitFile {
  const once = { branch: encode(branch), path: encodePath(path) };
  if (host !== 'github' && host !== 'bitbucket') return once;
  // These two readers decode the whole address, and do not encode the parts again.
  return {
    branch: once.branch.replace(/%(?=2[356BF])/g, '%25'),
    path: once.path.replace(/%(?=2[35]|3F)/g, '%25'),
  };
}

export interface GitFile {
  /** `HEAD` stands for the default branch. */
  branch: string;
  path: string;
}

/**
 * The URL of a file on a branch, or nothing if the pattern needs a repository
 * or a host that is not known. A pattern may hold `{url}`, `{host}`, `{repo}`,
 * `{branch}` and `{path}`.
 */
export function fileUrl(
  repository: Repository | undefined,
  file: GitFile,
  pattern?: string,
): string | undefined {
  if (pattern) {
    const [branch, path] = [file.branch, file.path].map(encodePath);
    return fill(pattern, repository, { branch, path });
  }
  if (!repository?.host) return undefined;
  const { host } = repository;
  const forDefault = file.branch === 'HEAD' && DEFAULT_BRANCH_PATTERNS[host];
  const form = forDefault || FILE_URL_PATTERNS[host];
  return fill(form, repository, encodeFor(host, file));
}

function fill(
  pattern: string,
  repository: Repository | undefined,
  encoded: GitFile,
): string | undefined {
  const [host, ...repo] = repository?.label.split('/') ?? [];
  const url =
    repository && (repository.webUrl ?? `https://${repository.label}`);
  const values = new Map([
    ['{url}', url],
    ['{host}', host],
    ['{repo}', repo.join('/')],
    ['{branch}', encoded.branch],
    ['{path}', encoded.path],
  ]);
  const parts = pattern
    .split(/(\{\w+\})/)
    .map(part => (values.has(part) ? values.get(part) || undefined : part));
  return parts.includes(undefined) ? undefined : parts.join('');
}
