import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import {
  asArgo,
  component,
  configMap,
  deployment,
  folder,
  names,
  refusal,
  render,
} from '../__testUtils__/capstan';

const chartYaml = name => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`;
const CHART = {
  'app/Chart.yaml': chartYaml('cart'),
  'app/values.yaml': 'a: chart\nb: chart\nc: chart\nd: chart\n',
  'app/crds/crd.yaml': configMap('crd'),
  'app/templates/facts.yaml': `${configMap('{{ .Release.Name }}')}facts:
  namespace: {{ .Release.Namespace }}
  version: {{ .Capabilities.KubeVersion.Version }}
  hasApi: {{ .Capabilities.APIVersions.Has "example.com/v1/Thing" }}
  values: {{ toJson .Values }}
`,
};
const app = (files, parameters = {}, env = {}) =>
  asArgo(folder({ ...CHART, ...files }), 'app', parameters, env);

it('gives Helm what Argo CD would, and every value as plain text', () => {
  const files = {
    'app/-one,1.yaml': 'b: one\nc: one\nd: one',
    'env/two.yaml': 'c: two\nd: two',
    'app/a,b.txt': 'text',
  };
  const parameters = {
    values: ['-one,1.yaml', '/env/two.yaml', 'gone.yaml'],
    'ignore-missing-value-files': 'true',
    'inline-values': 'd: inline',
    set: {
      number: '3',
      commas: 'x,y=z',
      list: '{x,y}',
      '--debug': '$(id); `id`',
    },
    'set-string': { string: '3' },
    'set-file': { file: 'a,b.txt' },
  };
  const objects = render(
    app(files, parameters, { KUBE_API_VERSIONS: 'v1,example.com/v1/Thing' }),
  );
  expect(names(objects)).toEqual(['crd', 'demo']);
  expect(objects[1].facts).toEqual({
    namespace: 'shop',
    version: 'v1.31.0',
    hasApi: true,
    values: {
      a: 'chart',
      b: 'one',
      c: 'two',
      d: 'inline',
      number: 3,
      commas: 'x,y=z',
      list: ['x', 'y'],
      '--debug': '$(id); `id`',
      string: '3',
      file: 'text',
    },
  });
});

it('keeps hooks unstamped, and stamps the items of a List', () => {
  const hook = (name, when) =>
    deployment(name).replace(
      'metadata:',
      `metadata:\n  annotations: {helm.sh/hook: ${when}}`,
    );
  const files = {
    'app/catalog-info.yaml': component('cart'),
    'app/templates/list.yaml': `apiVersion: v1\nkind: List\nitems:\n-\n${deployment('listed').replace(/^/gm, '  ')}`,
    'app/templates/hooks.yaml': `${hook('migrate', 'pre-install')}---\n${hook('probe', 'test')}`,
  };
  const objects = render(
    app(files, {
      'skip-crds': 'true',
      'skip-tests': 'true',
      'release-name': 'other',
    }),
  );
  expect(
    objects.map(({ metadata }) => [
      metadata.name,
      metadata.annotations?.['farm.io/component'],
    ]),
  ).toEqual([
    ['other', undefined],
    ['listed', 'cart'],
    ['migrate', undefined],
  ]);
});

it('names the template at fault', () => {
  expect(refusal(app({ 'app/templates/bad.yaml': '{{ fail "no" }}' }))).toMatch(
    /helm template failed:\n.*templates\/bad\.yaml/,
  );
  expect(refusal(app({ 'app/templates/bad.yaml': configMap('') }))).toContain(
    'capstan: templates/bad.yaml: ',
  );
});

it('builds local dependencies without writing to the chart', () => {
  const options = app({
    'app/Chart.yaml': `${chartYaml('cart')}dependencies: [{name: lib, version: 1.0.0, repository: "file://../lib"}]`,
    'lib/Chart.yaml': chartYaml('lib'),
    'lib/templates/a.yaml': configMap('from-lib'),
  });
  const before = readdirSync(options.cwd);
  expect(names(render(options))).toContain('from-lib');
  expect(readdirSync(options.cwd)).toEqual(before);
});

it('reads nothing outside the repository', () => {
  const outside = folder({
    'Chart.yaml': chartYaml('lib'),
    'a.yaml': 'a: outside',
  });
  const climb = `../../${basename(outside)}`;
  const link = { link: join(outside, 'a.yaml') };
  const dependency = {
    'app/Chart.yaml': `${chartYaml('cart')}dependencies: [{name: lib, version: 1.0.0, repository: "file://${climb}"}]`,
  };
  const cases: any[] = [
    [{}, { values: [`${climb}/a.yaml`] }, 'is outside the repository'],
    [
      {},
      { values: [link.link] },
      "does not exist; the path starts at the repository's root",
    ],
    [
      {},
      { values: [`file://${link.link}`] },
      'is neither a path in the repository nor',
    ],
    [{}, { 'set-file': { a: `${climb}/a.yaml` } }, 'is outside the repository'],
    [{}, { 'release-name': '{{ env "HOME" }}' }, 'is not a valid release name'],
    [{ 'b.yaml': link }, { values: ['../b.yaml'] }, 'leaves the repository'],
    [
      { 'app/files': { link: '../shared' }, 'shared/a': link },
      {},
      'leaves the repository',
    ],
    [
      {
        'app/values.schema.json': JSON.stringify({
          $ref: `file://${link.link}`,
        }),
      },
      {},
      'is outside the schema',
    ],
    ...[
      `\uFEFF${JSON.stringify({ $ref: `file://${link.link}` })}`,
      JSON.stringify({
        $ref: `file://${link.link}`,
        default: { id: `file://${link.link}` },
      }),
    ].map(text => [
      { 'app/values.schema.json': text },
      {},
      'is outside the schema',
    ]),
    [dependency, {}, 'is outside the repository'],
  ];
  for (const [files, parameters, message] of cases)
    expect(refusal(app(files, parameters))).toContain(message);
});

it('takes an address for a part of the schema only where Helm does', () => {
  const address = 'http://127.0.0.1:1/part.json';
  const withSchema = more =>
    app({
      'app/values.schema.json': JSON.stringify({ $ref: address, ...more }),
    });
  const part = { $id: address };
  expect(render(withSchema({ $defs: { part } }))).not.toEqual([]);
  for (const more of [{ default: part }, { $defs: { part: { id: address } } }])
    expect(refusal(withSchema(more))).toContain('is remote');
});

it('inspects the schemas of packed subcharts, however deep', () => {
  const pack = (name, files) =>
    execFileSync('tar', ['-czf', '-', name], {
      cwd: folder(
        Object.fromEntries(
          Object.entries({ 'Chart.yaml': chartYaml(name), ...files }).map(
            ([path, content]) => [`${name}/${path}`, content],
          ),
        ),
      ),
    });
  const packedTwice = schema => ({
    'app/charts/db.tgz': pack('db', {
      'charts/common.tgz': pack('common', {
        'values.schema.json': JSON.stringify(schema),
        'templates/a.yaml': configMap('packed'),
      }),
    }),
  });
  expect(names(render(app(packedTwice({ type: 'object' }))))).toContain(
    'packed',
  );

  const outside = `file://${folder({ 'key.json': '{}' })}/key.json`;
  expect(refusal(app(packedTwice({ $ref: outside })))).toContain(
    `charts/db.tgz/db/charts/common.tgz/common/values.schema.json: "${outside}" is outside the schema`,
  );
  const cut = pack('db', {}).subarray(0, 40);
  expect(refusal(app({ 'app/charts/db.tgz': cut }))).toContain(
    'charts/db.tgz cannot be inspected',
  );
});
