import { ServiceUnavailableError, toError } from '@backstage/errors';
import {
  DefaultGithubCredentialsProvider,
  type ScmIntegrations,
} from '@backstage/integration';
import { stringAt, valueAt } from '@capstan-gitops/core';

const TIMEOUT_SECONDS = 20;
const PAGE_SIZE = 100;
const MAX_PAGES = 50;

export interface OpenPullRequest {
  url: string;
  branch: string;
}

export type ListPullRequests = () => Promise<OpenPullRequest[]>;

async function readPages(first: string, token?: string): Promise<unknown[]> {
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  const items: unknown[] = [];
  for (let page = 1; page <= MAX_PAGES; page++) {
    const url = `${first}&per_page=${PAGE_SIZE}&page=${page}`;
    const response = await fetch(url, { headers, signal });
    if (!response.ok) throw new Error(`its host answered ${response.status}`);
    const body: unknown = await response.json();
    if (!Array.isArray(body)) throw new Error('its host gave no list');
    items.push(...body);
    if (!response.headers.get('link')?.includes('rel="next"')) return items;
  }
  throw new Error(`there are more than ${items.length}`);
}

/**
 * Lists a repository's open pull requests, with the integration that the scaffolder opens
 * them with. Those from forks are left out, as anyone can name a branch there.
 */
export function openPullRequests(
  host: 'github' | 'gitlab',
  url: string,
  integrations: ScmIntegrations,
): ListPullRequests {
  const path = new URL(url).pathname.replace(/^\/+|(\.git)?\/*$/g, '');
  const github =
    DefaultGithubCredentialsProvider.fromIntegrations(integrations);

  async function list(): Promise<OpenPullRequest[]> {
    const config = integrations[host].byUrl(url)?.config;
    if (!config?.apiBaseUrl)
      throw new Error(`integrations.${host} has no apiBaseUrl for its host`);
    if (host === 'gitlab') {
      const items = await readPages(
        `${config.apiBaseUrl}/projects/${encodeURIComponent(path)}/merge_requests?state=opened`,
        config.token,
      );
      return items
        .filter(
          it =>
            valueAt(it, 'source_project_id') ===
            valueAt(it, 'target_project_id'),
        )
        .map(it => ({
          url: stringAt(it, 'web_url') ?? '',
          branch: stringAt(it, 'source_branch') ?? '',
        }));
    }
    const items = await readPages(
      `${config.apiBaseUrl}/repos/${path}/pulls?state=open`,
      (await github.getCredentials({ url })).token,
    );
    return items
      .filter(
        it =>
          valueAt(it, 'head', 'repo', 'id') ===
          valueAt(it, 'base', 'repo', 'id'),
      )
      .map(it => ({
        url: stringAt(it, 'html_url') ?? '',
        branch: stringAt(it, 'head', 'ref') ?? '',
      }));
  }

  return () =>
    list().catch(error => {
      throw new ServiceUnavailableError(
        `The open pull requests of ${url} cannot be read: ${toError(error).message}`,
      );
    });
}
