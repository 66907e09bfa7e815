import { join } from 'node:path';
import {
  asArgo,
  capstan,
  component,
  configMap,
  deployment,
  folder,
  names,
  refusal,
  render,
} from '../__testUtils__/capstan';
import { compileGlob } from './glob';

const app = (files, parameters = {}) =>
  asArgo(folder(files), 'app', parameters);

it('picks and orders files as Argo CD does', () => {
  const files = {
    'app/b.yml': configMap('b'),
    'app/a.yaml': configMap('a'),
    'app/a/z.yaml': configMap('a-z'),
    'app/Z.json':
      '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "z"}}',
    'app/.hidden.yaml': configMap('hidden'),
    'app/upper.YAML': configMap('upper'),
    'app/skipped.yaml': `# +argocd:skip-file-rendering\n${configMap('{{ skipped }}')}`,
    'app/values.yaml': 'replicas: 2\n',
    'app/link.yaml': { link: '../shared/linked.yaml' },
    'app/dangling.yaml': { link: 'gone.yaml' },
    'app/folder': { link: '../shared' },
    'shared/linked.yaml': configMap('linked'),
  };
  expect(names(render(app(files)))).toEqual([
    'hidden',
    'z',
    'a',
    'b',
    'linked',
  ]);
  expect(names(render(app(files, { recurse: 'true' })))).toEqual([
    'hidden',
    'z',
    'a-z',
    'a',
    'b',
    'linked',
  ]);
  expect(
    names(
      render(
        app(files, { recurse: 'true', include: '{a,b}*', exclude: 'a.*' }),
      ),
    ),
  ).toEqual(['a-z', 'b']);
  expect(capstan(['render'], app(files)).stderr).toContain(
    'values.yaml was passed over',
  );
});

it.each([
  ['*.yaml', 'a/b.yaml', true],
  ['*.yaml', 'ayaml', false],
  ['{a,b{c,d}}.y?ml', 'bd.yaml', true],
  ['[!a-c].yaml', 'b.yaml', false],
  ['\\*(a),b', '*(a),b', true],
  [`${'*a'.repeat(40)}b`, 'a'.repeat(200), false],
])('matches the glob %s against %s', (glob, path, matches) => {
  expect(compileGlob(glob, 'include')(path)).toBe(matches);
});

it.each(['{a', '[a', '[z-a]'])('refuses the glob %s', glob => {
  expect(() => compileGlob(glob, 'include')).toThrow('is not a valid glob');
});

it('keeps Backstage documents of any kind out, wherever they are', () => {
  const entity = (api, kind) =>
    `---\napiVersion: ${api}\nkind: ${kind}\nmetadata: {name: entity}\n`;
  const files = {
    'app/catalog-info.yaml': `${component('cart')}${entity('example.com/v1', 'Team')}---\n${configMap('kept')}`,
    'app/all.yaml':
      deployment('cart') +
      entity('scaffolder.backstage.io/v1beta3', 'Template') +
      entity('backstage.io/v1alpha1', 'API'),
  };
  expect(names(render(app(files)))).toEqual(['cart', 'kept']);
});

it.each([
  ['Jsonnet', 'b.jsonnet', '{}', 'b.jsonnet: Jsonnet is not supported'],
  ['a broken manifest', 'b.yaml', `${configMap('b')} data: [\n`, 'b.yaml:5:'],
  [
    'a misspelt kind',
    'b.yaml',
    configMap('b').replace('kind', 'knd'),
    'b.yaml:1: the object has no kind',
  ],
  [
    'a kind in lower case',
    'b.yaml',
    deployment('b').replace('Dep', 'dep'),
    'needs its kind spelt Deployment',
  ],
  ['broken JSON', 'b.json', '{"kind": ', 'b.json:'],
  [
    'broken JSON in a YAML file',
    'b.yaml',
    '{\n "apiVersion": "v1",\n "kind": "ConfigMap"\n "metadata": {}\n}',
    'b.yaml:4:',
  ],
  ['a nameless object', 'b.yaml', configMap(''), 'has no metadata.name'],
  [
    'a number as a label',
    'b.yaml',
    `${configMap('b')}  labels: {version: 1.10}\n`,
    'b.yaml:1: ConfigMap b has a value for "version"',
  ],
  [
    'a huge file',
    'b.yaml',
    `#${'x'.repeat(1e7)}`,
    'b.yaml is larger than 10 MB',
  ],
])(
  'fails on %s, and prints none of the good objects',
  (_, name, text, message) => {
    expect(
      refusal(app({ 'app/a.yaml': configMap('a'), [`app/${name}`]: text })),
    ).toContain(message);
  },
);

it('refuses a link out of the repository', () => {
  const link = join(folder({ 'a.yaml': configMap('outside') }), 'a.yaml');
  expect(refusal(app({ 'app/a.yaml': { link } }))).toContain(
    'a.yaml is a symbolic link that leaves the repository',
  );
});

it('refuses an empty result unless it is allowed', () => {
  const files = {
    'app/catalog-info.yaml': component('cart'),
    'app/sub/a.yaml': configMap('a'),
  };
  expect(refusal(app(files))).toMatch(
    /app gives no Kubernetes objects.*recurse.*allow-empty/,
  );
  expect(render(app(files, { 'allow-empty': 'true' }))).toEqual([]);
});

it("refuses another source type's options, and lets a flag overrule a parameter", () => {
  const files = {
    'app/a.yaml': configMap('a'),
    'app/sub/b.yaml': configMap('b'),
  };
  expect(refusal(app(files, { set: { a: 'b' } }))).toContain(
    '"set" is for a Helm chart',
  );
  expect(
    names(render(app(files, { recurse: 'true' }), '--recurse=false')),
  ).toEqual(['a']);
});
