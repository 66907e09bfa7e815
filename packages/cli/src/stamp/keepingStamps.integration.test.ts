import { execFileSync } from 'node:child_process';
import {
  asArgo,
  capstan,
  component,
  configMap,
  deployment,
  folder,
  refusal,
  render,
} from '../__testUtils__/capstan';

const app = (text, parameters = {}, more = {}) =>
  asArgo(
    folder({
      'app/a.yaml': deployment('web'),
      'app/catalog-info.yaml': text,
      ...more,
    }),
    'app',
    parameters,
  );
const annotationsOf = options =>
  render(options).map(it => it.metadata.annotations);
const TWO = `${component('cart')}---\n${component('till')}`;
const SYSTEM = component('shop').replace('Component', 'System');

it.each([
  ['is empty', '', 'catalog-info.yaml: the file is empty'],
  ['is commented out', '---\n# kind: Component\n', 'the file is empty'],
  [
    'has a misspelt kind',
    component('cart').replace('Component', 'Componnet'),
    'the kind Componnet must be spelt Component',
  ],
  [
    'matches no workload',
    TWO,
    'is not stamped, as it matches none of the components (cart, till)',
  ],
])('fails, in a check too, if the catalog-info file %s', (_, text, message) => {
  const options = app(text);
  expect(refusal(options)).toContain(message);
  expect(capstan(['check'], options)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(message.replace('catalog-info.yaml: ', '')),
  });
});

it('marks a workload that is left out beside others, or whose file has no Component', () => {
  expect(
    annotationsOf(app(TWO, {}, { 'app/b.yaml': deployment('cart') })),
  ).toEqual([
    { 'capstan/not-stamped': expect.stringContaining('matches none') },
    expect.objectContaining({ 'farm.io/component': 'cart' }),
  ]);
  expect(annotationsOf(app(SYSTEM))).toEqual([
    { 'capstan/not-stamped': expect.stringContaining('no Component') },
  ]);
  expect(
    refusal(app(SYSTEM, { 'catalog-info': 'catalog-info.yaml' })),
  ).toContain('defines no Component');
});

it('renders an application that a shared file above it does not cover', () => {
  const root = folder({
    'catalog-info.yaml': TWO,
    'redis/a.yaml': deployment('redis'),
  });
  expect(annotationsOf(asArgo(root, 'redis'))).toEqual([
    { 'capstan/not-stamped': expect.stringContaining('matches none') },
  ]);
});

it.each([
  [['master'], 'branch/master'],
  [['main', 'feature'], 'branch/main'],
  [['main', 'master'], '/'],
])(
  'on Gitea, with the branches %j, has the catalog URL name %s',
  (branches, expected) => {
    const root = folder({
      'catalog-info.yaml': component('web'),
      'app/a.yaml': deployment('web'),
    });
    const git = (...args) =>
      execFileSync(
        'git',
        ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args],
        {
          cwd: root,
          env: { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null' },
        },
      );
    git('init', '--quiet');
    git('commit', '--allow-empty', '-m', 'First');
    for (const branch of branches)
      git('update-ref', `refs/remotes/origin/${branch}`, 'HEAD');
    const env = { ARGOCD_APP_SOURCE_REPO_URL: 'https://gitea.example.com/a/b' };
    expect(
      annotationsOf(asArgo(root, 'app', {}, env))[0]['farm.io/catalog-url'],
    ).toBe(`https://gitea.example.com/a/b/src/${expected}/catalog-info.yaml`);
  },
);

it('leaves workloads as they are with allow-unstamped', () => {
  expect(annotationsOf(app(TWO, { 'allow-unstamped': 'true' }))).toEqual([
    undefined,
  ]);
});

it('needs no file in a subtree whose workloads describe themselves, or that allows it', () => {
  const subtree = (text, parameters = {}) =>
    asArgo(
      folder({ 'a.yaml': text, 'b.yaml': configMap('b') }),
      '',
      parameters,
      { ARGOCD_APP_SOURCE_PATH: 'apps/cart' },
    );
  const annotated = pairs =>
    deployment('web').replace(
      'metadata:',
      `metadata:\n  annotations: {${pairs}}`,
    );
  expect(
    render(subtree(annotated('farm.io/component: a, farm.io/owner: b'))),
  ).toHaveLength(2);
  expect(refusal(subtree(annotated('farm.io/component: a')))).toContain(
    'manifest-generate-paths',
  );
  expect(
    annotationsOf(subtree(deployment('web'), { 'allow-unstamped': 'true' })),
  ).toEqual([undefined, undefined]);
});

it.each([
  ['a placeholder for its owner', component('cart', '{$text: ./OWNER}')],
  ['an address for its owner', component('cart', 'user:sam@example.com')],
  [
    'a placeholder for its spec',
    component('cart').replace(/spec:[^]*/, 'spec: {$yaml: ./spec.yaml}'),
  ],
])('renders, and passes a check, with a Component that has %s', (_, text) => {
  const options = app(text);
  expect(Object.keys(annotationsOf(options)[0])).toEqual([
    'farm.io/component',
    'farm.io/catalog-url',
  ]);
  expect(capstan(['check'], options).status).toBe(0);
});

it('takes the last of two Components with one name, as the catalog does', () => {
  const text = `${component('cart')}---\n${component('cart', 'payments')}`;
  expect(annotationsOf(app(text))[0]['farm.io/owner']).toBe('payments');
});
