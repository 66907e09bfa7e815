import type { ScmIntegrations } from '@backstage/integration';

/** The start of a path that names the repository, by the type of its integration. */
const REPOSITORY_PATHS: Record<string, RegExp | undefined> = {
  github: /^\/[^/]+\/[^/]+(?=\/(blob|raw|tree)\/)/,
  gitlab: /^.+?(?=\/(-|blob|tree)\/)/,
  bitbucketCloud: /^\/[^/]+\/[^/]+(?=\/(src|raw)\/)/,
  bitbucketServer: /^.*?\/(projects|users)\/[^/]+\/repos\/[^/]+/,
  azure: /^.*?\/_git\/[^/]+/,
  gitea: /^\/[^/]+\/[^/]+(?=\/(src|raw)\/)/,
  gerrit: /^.+?(?=\/\+\/)/,
  harness: /^.*?\/repos\/[^/]+(?=\/(files|edit)\/)/,
  awsCodeCommit: /^.*?\/repositories\/[^/]+(?=\/browse\/)/,
};
const CASE_BLIND = ['github', 'gitlab', 'bitbucketCloud', 'azure', 'gitea'];

/** These hosts' readers take the repository from a path part of this form, wherever it stands. */
const DECOYS: Record<string, RegExp | undefined> = {
  github: /(projects|users)\/.*\/repos\//,
  bitbucketCloud: /(projects|users)\/.*\/repos\//,
  harness: /\/repos\/.*\/(orgs|projects)\/.*\/repos\//,
};

/** Readers and servers each decode once more, and some take `\` for `/` or `..;` for `..`. */
function hidesClimb(path: string): boolean {
  const decoded = path.replace(/%(?:25)*([0-7][0-9a-f])/gi, (_, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  );
  // URL parsers drop tabs and line breaks.
  return /(^|[/\\])\.\.|%[0-7][0-9a-f]|\p{Cc}/iu.test(decoded);
}

/** Whether the URL could lead to another file than it seems to name. */
export function isMisleading(integrations: ScmIntegrations, url: URL): boolean {
  const decoy = DECOYS[integrations.byUrl(url)?.type ?? ''];
  return (
    [url.pathname, ...url.searchParams.getAll('path')].some(hidesClimb) ||
    (decoy?.test(url.pathname) ?? false)
  );
}

export function isOnGitHost(integrations: ScmIntegrations, url: URL): boolean {
  return (integrations.byUrl(url)?.type ?? '') in REPOSITORY_PATHS;
}

function repositoryOf(
  integrations: ScmIntegrations,
  url: URL,
): string | undefined {
  const type = integrations.byUrl(url)?.type ?? '';
  const baseUrl = integrations.gitea.byUrl(url)?.config.baseUrl;
  const root = baseUrl ? new URL(baseUrl).pathname.replace(/\/$/, '') : '';
  if (!url.pathname.startsWith(root)) return undefined;
  const path = REPOSITORY_PATHS[type]?.exec(url.pathname.slice(root.length));
  return CASE_BLIND.includes(type) ? path?.[0].toLowerCase() : path?.[0];
}

/**
 * Whether a URL is in a file's repository, on any branch. Off a Git host, the
 * file's folder counts as its repository, and the query must be the same, since it may pick the file.
 */
export function isBeside(
  integrations: ScmIntegrations,
  file: URL,
  url: URL,
): boolean {
  if (url.origin !== file.origin) return false;
  if (isOnGitHost(integrations, file)) {
    const own = repositoryOf(integrations, file);
    return own !== undefined && own === repositoryOf(integrations, url);
  }
  // A server may take an escaped separator for a folder.
  const pathOf = ({ pathname }: URL) => pathname.replace(/%2f|%5c/gi, '/');
  const folder = pathOf(file).replace(/[^/]*$/, '');
  return pathOf(url).startsWith(folder) && url.search === file.search;
}
