import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import {
  asArgo,
  BIN,
  capstan,
  cleanEnv,
  component,
  deployment,
  folder,
  refusal,
  render,
} from '../__testUtils__/capstan';

const CART = {
  'apps/cart/prod/a.yaml': deployment('web'),
  'apps/cart/catalog-info.yaml': component('cart'),
};
const app = (files, parameters = {}, env = {}) =>
  asArgo(folder(files), 'apps/cart/prod', parameters, env);
const stampOf = (options, ...args) =>
  render(options, ...args)[0].metadata.annotations;
const urlOf = options => stampOf(options)['farm.io/catalog-url'];

it('uses the nearest catalog-info.yaml, or the one that is named', () => {
  const files = {
    ...CART,
    'catalog-info.yaml': component('everything', 'platform'),
  };
  expect(stampOf(app(files))).toEqual({
    'farm.io/component': 'cart',
    'farm.io/owner': 'retail',
    'farm.io/catalog-url':
      'https://github.com/example/gitops/blob/HEAD/apps/cart/catalog-info.yaml',
  });
  const settings = {
    CAPSTAN_ANNOTATION_PREFIX: 'Example.com/',
    CAPSTAN_BRANCH: 'trunk',
    CAPSTAN_ENVIRONMENT: 'Staging',
  };
  expect(
    stampOf(app(files, { 'catalog-info': '/catalog-info.yaml' }, settings)),
  ).toEqual({
    'example.com/component': 'everything',
    'example.com/owner': 'platform',
    'example.com/environment': 'staging',
    'example.com/catalog-url':
      'https://github.com/example/gitops/blob/trunk/catalog-info.yaml',
  });
});

it('prints the same bytes for another commit, checkout, time zone and locale', () => {
  const other = {
    ARGOCD_APP_REVISION: 'f'.repeat(40),
    ARGOCD_APP_SOURCE_TARGET_REVISION: 'v2',
    TZ: 'Asia/Tokyo',
    LC_ALL: 'tr_TR.UTF-8',
  };
  const first = capstan(['render'], app(CART));
  expect(first.stdout).toContain('farm.io/catalog-url');
  expect(capstan(['render'], app(CART, {}, other))).toEqual(first);
});

it('never looks above the repository, and fails there only if the operator asks', () => {
  const above = folder({
    'catalog-info.yaml': component('outside'),
    'repo/app/a.yaml': deployment('web'),
  });
  const options = env => asArgo(join(above, 'repo'), 'app', {}, env);
  expect(stampOf(options({}))).toBeUndefined();
  expect(
    refusal(
      options({
        CAPSTAN_REQUIRE_CATALOG_INFO: 'true',
        ARGOCD_ENV_CAPSTAN_REQUIRE_CATALOG_INFO: 'false',
      }),
    ),
  ).toContain('there is no catalog-info.yaml in app or above it');
});

it('finds the root when DIR leads on from the source path', () => {
  const stamp = stampOf(asArgo(folder(CART), 'apps/cart'), 'prod');
  expect(stamp['farm.io/catalog-url']).toMatch(
    /HEAD\/apps\/cart\/catalog-info\.yaml$/,
  );
});

it('keeps the whole path in the URL when Argo CD sends only a subtree', () => {
  const subtree = folder({
    'prod/a.yaml': deployment('web'),
    'catalog-info.yaml': component('cart'),
  });
  expect(
    urlOf(
      asArgo(
        subtree,
        'prod',
        {},
        { ARGOCD_APP_SOURCE_PATH: './apps/cart/prod/' },
      ),
    ),
  ).toMatch(/HEAD\/apps\/cart\/catalog-info\.yaml$/);
});

it('finds the root when the source path is a symbolic link', () => {
  const root = folder({
    '.git/HEAD': '',
    'catalog-info.yaml': component('cart'),
    'envs/prod/a.yaml': deployment('web'),
    prod: { link: 'envs/prod' },
  });
  expect(urlOf(asArgo(root, 'prod'))).toMatch(/HEAD\/catalog-info\.yaml$/);
});

it('takes the root and the URL from Git in a terminal, without the password', () => {
  const cwd = folder(CART);
  const git = (...args) => execFileSync('git', args, { cwd, env: cleanEnv() });
  git('init', '--quiet');
  git('remote', 'add', 'origin', 'https://user:secret@gitlab.com/a/b/c.git');
  const terminal = { cwd: join(cwd, 'apps/cart/prod') };
  const expected =
    'https://gitlab.com/a/b/c/-/blob/HEAD/apps/cart/catalog-info.yaml';
  expect(urlOf(terminal)).toBe(expected);
  // Git puts this one in quotes.
  git(
    'remote',
    'set-url',
    'origin',
    'https://user:se;cret@gitlab.com/a/b/c.git',
  );
  expect(urlOf(terminal)).toBe(expected);
});

it("stamps no URL for an unknown host, until it is told the host's software or a pattern", () => {
  const env = {
    ARGOCD_APP_SOURCE_REPO_URL: 'https://user:secret@git.example.com/a/b.git',
  };
  const { stdout, stderr } = capstan(['render'], app(CART, {}, env));
  expect(stdout).toContain('farm.io/owner');
  expect(stdout + stderr).not.toMatch(/secret|catalog-url/);
  expect(stderr).toContain('set CAPSTAN_GIT_HOSTS');
  expect(
    urlOf(
      app(
        CART,
        { branch: 'next' },
        { ...env, CAPSTAN_GIT_HOSTS: 'git.example.com=gitea' },
      ),
    ),
  ).toBe(
    'https://git.example.com/a/b/src/branch/next/apps/cart/catalog-info.yaml',
  );
  expect(
    urlOf(
      app(
        CART,
        {},
        { ...env, CAPSTAN_CATALOG_URL_PATTERN: '{url}/raw/{branch}/{path}' },
      ),
    ),
  ).toBe('https://git.example.com/a/b/raw/HEAD/apps/cart/catalog-info.yaml');
});

it.each([
  [
    { 'apps/cart/catalog-info.yaml': `${component('cart')}kind: API\n` },
    {},
    {},
    '../catalog-info.yaml:9: the key "kind" appears twice',
  ],
  [
    {},
    { 'catalog-info': '../../../../x.yaml' },
    {},
    'is outside the repository',
  ],
  [
    {},
    { branch: '../../other/repo/blob/main' },
    {},
    'is not a valid name for a branch',
  ],
  [
    {},
    {},
    { CAPSTAN_REQUIRE_CATALOG_INFO: 'ture' },
    'CAPSTAN_REQUIRE_CATALOG_INFO must be true or false',
  ],
  [
    {},
    {},
    { CAPSTAN_BACKSTAGE_URL: 'https://u:p@example.com' },
    'CAPSTAN_BACKSTAGE_URL must be',
  ],
  [
    {},
    {},
    { CAPSTAN_CATALOG_URL_PATTERN: '{url}/{revision}/{path}' },
    'CAPSTAN_CATALOG_URL_PATTERN must',
  ],
])('refuses %j %j %j', (files, parameters, env, message) => {
  expect(refusal(app({ ...CART, ...files }, parameters, env))).toContain(
    message,
  );
});

describe('capstan stamp', () => {
  it("gives what render gives, leaves another plugin's parameters alone, and is idempotent", () => {
    const rendered = capstan(
      ['render'],
      app(CART, { environment: 'production' }),
    );
    const chained = app(CART, { environment: 'production', 'vault-path': 'a' });
    expect(rendered.stdout).toContain('farm.io/environment: production');
    for (const input of [
      `${deployment('web')}---\n${component('cart')}`,
      rendered.stdout,
    ])
      expect(capstan(['stamp'], { ...chained, input })).toEqual(rendered);
  });

  it('refuses empty and broken input', () => {
    expect(refusal(app(CART), ['stamp'])).toContain(
      'stdin has no Kubernetes objects',
    );
    expect(
      refusal({ ...app(CART), input: `${deployment('web')}---\nError: no\n` }, [
        'stamp',
      ]),
    ).toContain('stdin:16:');
  });

  it("works as Helm's post-renderer", () => {
    const cwd = folder({
      'Chart.yaml': 'apiVersion: v2\nname: cart\nversion: 1.0.0',
      'templates/a.yaml': deployment('web'),
      'catalog-info.yaml': component('cart'),
    });
    const bin = folder({ capstan: { link: BIN } });
    const env = cleanEnv({ PATH: `${bin}:${process.env.PATH}` });
    const helm = (...args) =>
      execFileSync('helm', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
    helm(
      'plugin',
      'install',
      join(BIN, '../../../../deploy/helm-post-renderer'),
    );
    expect(
      helm(
        'template',
        '.',
        '--post-renderer',
        'capstan',
        '--post-renderer-args=--environment=staging',
      ),
    ).toMatch(/farm\.io\/component: cart[^]*farm\.io\/environment: staging/);
  });
});
