import { fileUrl, parseRepositoryUrl } from '.';

const FILE = { branch: 'main', path: 'apps/catalog-info.yaml' };

it.each([
  [
    'https://token@github.com/a/b.git/',
    'https://github.com/a/b/blob/main/apps/catalog-info.yaml',
  ],
  [
    'git@github.com:a/b.git',
    'https://github.com/a/b/blob/main/apps/catalog-info.yaml',
  ],
  [
    'ssh://git@gitlab.example.com:2222/a/b/c.git',
    'https://gitlab.example.com/a/b/c/-/blob/main/apps/catalog-info.yaml',
  ],
  [
    'git@bitbucket.org:a/b.git',
    'https://bitbucket.org/a/b/src/main/apps/catalog-info.yaml',
  ],
  [
    'https://example.com/scm/a/b.git',
    'https://example.com/projects/a/repos/b/browse/apps/catalog-info.yaml?at=main',
  ],
  [
    'http://u:p@gitea.example.com:3000/a/b',
    'http://gitea.example.com:3000/a/b/src/branch/main/apps/catalog-info.yaml',
  ],
  [
    'git@ssh.dev.azure.com:v3/a/b/c',
    'https://dev.azure.com/a/b/_git/c?path=/apps/catalog-info.yaml&version=GBmain',
  ],
  [
    'git@code.example.com:a/b.git',
    'https://code.example.com/a/b/-/blob/main/apps/catalog-info.yaml',
  ],
  ['https://other.example.com/a/b', undefined],
  ['/srv/git/b', undefined],
])('gives the URL of a file in %s', (address, expected) => {
  const repository = parseRepositoryUrl(
    address,
    new Map([['code.example.com', 'gitlab']]),
  );
  expect(fileUrl(repository, FILE)).toBe(expected);
});

it('fills in a pattern, and escapes the branch and the path', () => {
  const file = { branch: 'release/1#2', path: 'a b/{repo}.yaml' };
  expect(
    fileUrl(
      parseRepositoryUrl('git@example.com:a/b.git'),
      file,
      'https://raw.{host}/{repo}/{branch}/{path}',
    ),
  ).toBe('https://raw.example.com/a/b/release/1%232/a%20b/%7Brepo%7D.yaml');
});

it('needs a repository only if the pattern does', () => {
  expect(fileUrl(undefined, FILE, 'https://example.com/{path}')).toBe(
    'https://example.com/apps/catalog-info.yaml',
  );
  expect(fileUrl(undefined, FILE, '{url}/{path}')).toBeUndefined();
});
