import {
  getAzureFileFetchUrl,
  getBitbucketCloudFileFetchUrl,
  getBitbucketServerFileFetchUrl,
  getGiteaFileContentsUrl,
  getGithubFileFetchUrl,
  getGitLabFileFetchUrl,
} from '@backstage/integration';
import { Source } from '../repository/Source';
import { catalogUrlOf } from './catalogUrl';

const api = (host): any => ({
  host,
  apiBaseUrl: 'https://api.test',
  baseUrl: `https://${host}`,
});

/** For each host: a repository, Backstage's own request for a URL, and what that asks for. */
const HOSTS = {
  github: {
    address: 'git@github.com:a/b.git',
    request: url =>
      getGithubFileFetchUrl(url, api('github.com'), {
        type: 'token',
        token: 't',
      }),
    path: /^\/repos\/a\/b\/contents\/(?<path>.+)/,
    branchParameter: 'ref',
    defaultBranch: 'HEAD',
  },
  gitlab: {
    address: 'https://gitlab.com/a/group/b.git',
    request: url => getGitLabFileFetchUrl(url, api('gitlab.com')),
    path: /^\/api\/v4\/projects\/a%2Fgroup%2Fb\/repository\/files\/(?<path>[^/]+)\/raw$/,
    branchParameter: 'ref',
    defaultBranch: 'HEAD',
  },
  bitbucket: {
    address: 'git@bitbucket.org:a/b.git',
    request: url => getBitbucketCloudFileFetchUrl(url, api('bitbucket.org')),
    path: /^\/repositories\/a\/b\/src\/(?<branch>[^/]+)\/(?<path>.+)/,
    defaultBranch: 'HEAD',
  },
  'bitbucket-server': {
    address: 'https://example.com/scm/a/b.git',
    request: url => getBitbucketServerFileFetchUrl(url, api('example.com')),
    path: /^\/projects\/a\/repos\/b\/raw\/(?<path>.+)/,
    branchParameter: 'at',
    defaultBranch: '',
  },
  gitea: {
    address: 'https://gitea.example.com/a/b.git',
    request: url => getGiteaFileContentsUrl(api('gitea.example.com'), url),
    path: /^\/api\/v1\/repos\/a\/b\/contents\/(?<path>.+)/,
    branchParameter: 'ref',
    defaultBranch: '',
  },
  azure: {
    address: 'git@ssh.dev.azure.com:v3/org/a/b',
    request: getAzureFileFetchUrl,
    path: /^\/org\/a\/_apis\/git\/repositories\/b\/items$/,
    branchParameter: 'versionDescriptor.version',
    defaultBranch: '',
  },
};

async function askedOf(host, path, branch?) {
  const source = new Source('/repo', '/repo', true);
  const options = { branch, 'repo-url': host.address };
  const { url } = await catalogUrlOf(`/repo/${path}`, {
    source,
    options,
    env: {},
  });
  const { pathname, searchParams } = new URL(await host.request(url));
  const parts = host.path.exec(pathname).groups ?? {};
  return {
    path: searchParams.get('path')?.slice(1) ?? decodeURIComponent(parts.path),
    branch:
      searchParams.get(host.branchParameter) ??
      decodeURIComponent(parts.branch ?? ''),
  };
}

describe.each(Object.entries(HOSTS))('Backstage asks %s for', (name, host) => {
  const path = 'apps/cart/catalog-info.yaml';

  it('the default branch, whatever its name', async () => {
    expect(await askedOf(host, path)).toEqual({
      path,
      branch: host.defaultBranch,
    });
  });

  it('a branch and a path with signs that mean something in a URL', async () => {
    const file = {
      branch: 'fix#1+2&3',
      path: 'C# 100%/käse?/catalog-info.yaml',
    };
    expect(await askedOf(host, file.path, file.branch)).toEqual(file);
  });

  if (name !== 'bitbucket')
    it('a branch with a slash', async () => {
      const branch = 'release/1.0';
      expect(await askedOf(host, path, branch)).toEqual({ path, branch });
    });
});

it('refuses a branch that Bitbucket Cloud cannot serve', () =>
  expect(askedOf(HOSTS.bitbucket, 'a.yaml', 'release/1.0')).rejects.toThrow(
    'takes no slash',
  ));
