import type { Case } from './Case';

const chart = (name, helm, parameters, more = {}): Case => ({
  name,
  path: 'apps/cart/chart',
  builtIn: { helm },
  parameters,
  ...more,
});
const values = (name, files, more = {}) =>
  chart(
    name,
    { valueFiles: files, ignoreMissingValueFiles: true },
    { values: files, 'ignore-missing-value-files': 'true' },
    more,
  );
const set = (name, map, more = {}) =>
  chart(
    name,
    {
      parameters: Object.entries(map).map(([key, value]) => ({
        name: key,
        value,
      })),
    },
    { set: map },
    more,
  );

export const HELM: Case[] = [
  { name: 'a chart with a dependency, CRDs and a test', path: 'full' },
  {
    name: 'a chart beside a kustomization',
    path: 'both',
    builtIn: { helm: {} },
    parameters: { 'source-type': 'helm' },
  },
  {
    name: 'skipped CRDs, tests and schema',
    path: 'full',
    builtIn: {
      helm: {
        skipCrds: true,
        skipTests: true,
        skipSchemaValidation: true,
        values: 'from: 1',
      },
    },
    parameters: {
      'skip-crds': 'true',
      'skip-tests': 'true',
      'skip-schema-validation': 'true',
      'inline-values': 'from: 1',
    },
  },
  chart('no destination namespace', {}, {}, { application: { namespace: '' } }),
  chart(
    "the release's name, namespace and APIs",
    {
      releaseName: 'other',
      namespace: 'elsewhere',
      apiVersions: ['v1,example.com/v1'],
    },
    {
      'release-name': 'other',
      'helm-namespace': 'elsewhere',
      'api-versions': ['v1,example.com/v1'],
    },
  ),
  ...['1.28+', 'v1.30.7-gke.100'].map(version =>
    chart(
      `the version ${version}`,
      { kubeVersion: version },
      { 'kube-version': version },
    ),
  ),
  chart(
    'a version that is none',
    { kubeVersion: '1' },
    { 'kube-version': '1' },
    { refusal: /version "1" must start like/, bothFail: true },
  ),
  chart(
    'every kind of value, in order',
    {
      valueFiles: ['/prod.yaml'],
      valuesObject: { raw: Buffer.from('{"from": "inline", "a": "inline"}') },
      parameters: [
        { name: 'a', value: '1' },
        { name: 'b', value: '2', forceString: true },
      ],
      fileParameters: [{ name: 'c', path: 'note.txt' }],
    },
    {
      values: ['/prod.yaml'],
      'inline-values': '{from: inline, a: inline}',
      set: { a: '1' },
      'set-string': { b: '2' },
      'set-file': { c: 'note.txt' },
    },
  ),
  set('commas, lists and variables', {
    commas: 'x,y=z\\,w',
    list: '{x,y}',
    blank: '',
    from: 'null',
    $ARGOCD_APP_NAME:
      '${ARGOCD_APP_NAME} $ARGOCD_APP_SOURCE_PATH $$HOME $(id) 5$',
  }),
  ...['pa$word', '$KUBE_VERSION', 'a$-b'].map(text =>
    set(
      `the value ${text}`,
      { a: text },
      { refusal: /"set" has a "\$".*\$\$/ },
    ),
  ),
  values('a glob', ['env/*.yaml']),
  values('a glob of any depth', ['env/**/*.yaml']),
  values('globs with sets and choices', [
    'e?v/{b,a}*.yaml',
    '/apps/*/chart/env/[^a-b].yaml',
    'none/*',
  ]),
  values('a file that is both matched and named', ['env/*.yaml', 'env/Z.yaml']),
  values('a file that is named again', [
    'same.yaml',
    'env/b.yaml',
    'env/a.yaml',
  ]),
  values('a variable in a path, and a missing file', [
    '$ARGOCD_APP_PROJECT_NAME.yaml',
    'gone.yaml',
  ]),
  chart(
    'a glob with no match',
    { valueFiles: ['none/*'] },
    { values: ['none/*'] },
    { refusal: /"none\/\*" matches no file/, bothFail: true },
  ),
  values('a choice at any depth', ['env/**/{b,z}.yaml'], {
    refusal: /no \*\* beside/,
  }),
  values('a choice of paths', ['{env/a,env}/?.yaml'], {
    refusal: /no slash inside/,
  }),
  values("another source's file", ['$values/prod.yaml'], {
    reference: '$values',
    refusal: /"\$values\/prod.yaml", which names another source.*inline-values/,
  }),
  values('a path from the root, inside the subtree', ['/apps/cart/prod.yaml'], {
    subtree: 'apps/cart',
  }),
  ...['/prod.yaml', '../prod.yaml', '/apps/*/prod.yaml'].map(path =>
    values(`${path}, outside the subtree`, [path], {
      subtree: 'apps/cart/chart',
      refusal:
        /cannot be read.*only apps\/cart\/chart.*manifest-generate-paths/,
    }),
  ),
];
