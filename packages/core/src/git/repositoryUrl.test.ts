import fc from 'fast-check';
import { commitUrl, parseRepositoryUrl } from './repositoryUrl';

const SHA = '0123456789abcdef0123456789abcdef01234567';
const linkOf = url => {
  const repository = parseRepositoryUrl(url);
  return repository && commitUrl(repository, SHA)?.replace(SHA, 'SHA');
};

it.each([
  ['s3://charts', 's3://charts'],
  ['gs://key:hunter2@charts/stable?token=x', 'gs://charts/stable'],
  ['harbor:5000/charts', 'harbor:5000/charts'],
  ['harbor/charts', 'harbor/charts'],
  ['oci://registry.example.com:5000/shop', 'registry.example.com:5000/shop'],
  ['git@host:5000/ops.git', 'host/5000/ops'],
  [
    'https://dev.azure.com/org/My Shop/_git/ops',
    'dev.azure.com/org/My Shop/_git/ops',
  ],
  [
    'git@ssh.dev.azure.com:v3/org/My%20Shop/ops',
    'dev.azure.com/org/My Shop/_git/ops',
  ],
  ['https://github.com/shop/%E2%80%AEops%', 'github.com/shop/%E2%80%AEops%'],
  ['https://github.com/shop/%E2%80%AEops', 'github.com/shop/%E2%80%AEops'],
  ['not a repository', undefined],
])('names %j %j', (url, label) =>
  expect(parseRepositoryUrl(url)?.label).toBe(label),
);

describe('links to commits', () => {
  it.each([
    [
      'https://github.com/shop/ops.git',
      'https://github.com/shop/ops/commit/SHA',
    ],
    [
      ' HTTPS://GitHub.com/shop/ops/\r\n',
      'https://github.com/shop/ops/commit/SHA',
    ],
    ['git@github.com:shop/ops.git', 'https://github.com/shop/ops/commit/SHA'],
    [
      'ssh://git@ssh.github.com:443/shop/ops',
      'https://github.com/shop/ops/commit/SHA',
    ],
    [
      'https://bot:hunter2@github.com/shop/ops?token=x',
      'https://github.com/shop/ops/commit/SHA',
    ],
    [
      'ssh://git@gitlab.example.com:2222/a/b/c.git',
      'https://gitlab.example.com/a/b/c/-/commit/SHA',
    ],
    [
      'git@bitbucket.org:shop/ops.git',
      'https://bitbucket.org/shop/ops/commits/SHA',
    ],
    [
      'https://git.example.com/bb/scm/shop/ops.git',
      'https://git.example.com/bb/projects/shop/repos/ops/commits/SHA',
    ],
    [
      'ssh://git@bitbucket.example.com:7999/~dev/ops.git',
      'https://bitbucket.example.com/users/dev/repos/ops/commits/SHA',
    ],
    [
      'git@codeberg.org:shop/ops.git',
      'https://codeberg.org/shop/ops/commit/SHA',
    ],
    [
      'https://org@dev.azure.com/org/My%20Shop/_git/ops',
      'https://dev.azure.com/org/My%20Shop/_git/ops/commit/SHA',
    ],
    [
      'git@ssh.dev.azure.com:v3/org/shop/ops',
      'https://dev.azure.com/org/shop/_git/ops/commit/SHA',
    ],
    [
      'org@vs-ssh.visualstudio.com:v3/org/shop/ops',
      'https://dev.azure.com/org/shop/_git/ops/commit/SHA',
    ],
    ['http://127.0.0.1:8080/shop.git', 'http://127.0.0.1:8080/shop/commit/SHA'],
    [
      'https://dev.azure.com/org/My Shop/_git/ops',
      'https://dev.azure.com/org/My%20Shop/_git/ops/commit/SHA',
    ],
    ['s3://github.com/shop/ops', undefined],
    ['git@git.example.com:shop/ops.git', undefined],
    ['file:///srv/ops.git', undefined],
    ['data:text/html,hello', undefined],
    ['oci://registry.example.com/shop', undefined],
    ['', undefined],
  ])('%j gives %s', (url, link) => expect(linkOf(url)).toBe(link));

  it('makes none for a branch or a version', () => {
    const repository = parseRepositoryUrl('https://github.com/shop/ops');
    expect(commitUrl(repository, 'main')).toBeUndefined();
    expect(commitUrl(repository, '1.2.3')).toBeUndefined();
  });

  it('never keeps a password, and links only by http', () => {
    const text = fc.string({ maxLength: 6 });
    const starts = fc.constantFrom('https://', 'ssh://', 'oci://', 'x://', '');
    fc.assert(
      fc.property(starts, text, text, text, (start, before, after, path) => {
        const url = `${start}bot:${before}hunter2${after}@github.com/a/${path}`;
        expect(JSON.stringify(parseRepositoryUrl(url) ?? '')).not.toContain(
          'hunter2',
        );
        expect(linkOf(url) ?? 'https://').toMatch(/^https?:\/\//);
      }),
      { seed: 3, numRuns: 2000 },
    );
  });
});
