import { component, configMap, deployment } from '../../__testUtils__/capstan';

const under = (folder, files) =>
  Object.fromEntries(
    Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]),
  );

/** Prints all that Helm was told. */
const CHART = {
  'Chart.yaml': 'apiVersion: v2\nname: facts\nversion: 1.0.0\n',
  'values.yaml': 'from: chart\n',
  'templates/facts.yaml': `${configMap('{{ .Release.Name }}')}facts:
  namespace: {{ .Release.Namespace }}
  version: {{ .Capabilities.KubeVersion.Version }}
  isRecent: {{ semverCompare ">=1.21" .Capabilities.KubeVersion.Version }}
  hasThing: {{ .Capabilities.APIVersions.Has "example.com/v1" }}
  values: {{ toJson .Values }}
{{- if .Capabilities.APIVersions.Has "monitoring.coreos.com/v1" }}
---
{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: facts}}
{{- end }}
`,
};

/** Of any two such files, the result shows which Helm read later. */
function valueFiles(...names) {
  const keys = name =>
    names.filter(it => it !== name).map(it => [it, name].sort().join(' or '));
  return Object.fromEntries(
    names.map(name => [
      `${name}.yaml`,
      keys(name)
        .map(key => `${key}: ${name}\n`)
        .join(''),
    ]),
  );
}

const OVERLAY = 'resources: [../base]\n';

/** The files of the applications on which the plugin and Argo CD are compared. */
export const REPOSITORY = {
  'catalog-info.yaml': component('shop'),

  ...under('plain', {
    'b.yml': configMap('b'),
    'a.yaml': configMap('a'),
    'a/z.yaml': configMap('a-z'),
    'Z.json':
      '\uFEFF{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "z"}}',
    '.hidden.yaml': configMap('hidden'),
    'upper.YAML': configMap('upper'),
    'skipped.yaml': `# +argocd:skip-file-rendering\n${configMap('{{ x }}')}`,
    'values.yaml': 'replicas: 2\n',
    'link.yaml': { link: '../base/cart.yaml' },
    'dangling.yaml': { link: 'gone.yaml' },
    folder: { link: '../extra' },
  }),
  ...under('spelling', {
    'scalars.yaml': `${configMap('scalars')}x: &x {on: yes, mode: 0644, n: 1e3, day: 2024-01-01, t: 12:30, v: 1.10}\ny: {<<: *x, t: ~}\n`,
    'lists.yaml': `apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: ConfigMap, metadata: {name: item}}]\n---\napiVersion: v1\nkind: SecretList\nitems: null\n---\n{apiVersion: a.io/v1, kind: AllowList, metadata: {name: kept}, spec: {}, items: null}\n---\n`,
    'windows.yaml': Buffer.from(
      `\uFEFF${configMap('windows').replaceAll('\n', '\r\n')}`,
      'utf16le',
    ),
  }),
  'jsonnet/a.jsonnet':
    "{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } }",
  'control/a.yaml': `${configMap('a')}data: {a: "b\\Nc"}\n`,
  'slip/a.yaml': configMap('a'),
  'slip/b.yaml': configMap('b').replace('kind', 'knd'),
  'nested/sub/a.yaml': configMap('a'),

  'base/kustomization.yaml': 'resources: [cart.yaml]\n',
  'base/cart.yaml': deployment('cart'),
  'extra/kustomization.yaml':
    'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [a.yaml]\n',
  'extra/a.yaml': configMap('extra'),
  'overlay/kustomization.yaml': `${OVERLAY}namePrefix: old-
images: [{name: cart, newName: example.com/cart, newTag: "1.10"}]
commonLabels: {tier: old}
commonAnnotations: {docs: old, since: "2024-01-01"}
patches: [{target: {name: cart}, patch: "- {op: add, path: /spec/minReadySeconds, value: 1}"}]
`,
  'overlay/patch.yaml':
    '{apiVersion: apps/v1, kind: Deployment, metadata: {name: cart}, spec: {paused: true}}',
  ...under('both', {
    ...CHART,
    Kustomization: OVERLAY,
    'a.yml': configMap('a'),
  }),
  ...under('inflated/charts/facts', CHART),
  'inflated/kustomization.yaml':
    'helmCharts: [{name: facts, releaseName: inner}]\n',

  ...under('apps/cart/chart', {
    ...CHART,
    ...valueFiles('env/b', 'env/a', 'env/a/z', 'env/Z', 'env/.c'),
    'same.yaml': { link: 'env/a.yaml' },
    'retail.yaml': 'from: retail\n',
    'note.txt': 'One, two\n',
  }),
  'apps/cart/prod.yaml': 'from: cart\n',
  'apps/cart/catalog-info.yaml': component('cart'),
  'apps/cart/plain/a.yaml': deployment('cart'),
  'apps/cart/chart/prod.yaml': 'from: the wrong folder\n',
  'prod.yaml': 'from: root\n',
  ...under('full', {
    ...CHART,
    'Chart.yaml': `${CHART['Chart.yaml']}dependencies: [{name: library, version: 1.0.0, repository: "file://../library"}]\n`,
    'values.schema.json': '{"properties": {"from": {"type": "string"}}}',
    'crds/crd.yaml': configMap('crd'),
    'templates/test.yaml': `${configMap('probe')}  annotations: {helm.sh/hook: test}\n`,
  }),
  'library/Chart.yaml': 'apiVersion: v2\nname: library\nversion: 1.0.0\n',
  'library/templates/a.yaml': configMap('library'),

  ...under('updated-overlay', {
    'kustomization.yaml': OVERLAY,
    '.argocd-source.yaml':
      'kustomize:\n  images: [cart:2]\n  namePrefix: a-\n  replicas: [{name: cart, count: 4}]\n  commonLabels: {a: b}\n',
    '.argocd-source-team_demo.yaml': 'kustomize:\n  images:\n  - cart:3\n',
    '.argocd-source-other.yaml': 'kustomize:\n  images: [cart:4]\n',
  }),
  ...under('updated-chart', {
    ...CHART,
    '.argocd-source-team_demo.yaml':
      'helm:\n  valuesObject: {from: null, size: 3}\n  parameters:\n  - name: image.tag\n    value: "2"\n    forcestring: true\n',
  }),
  ...under('updated-plugin', {
    'kustomization.yaml': OVERLAY,
    '.argocd-source.yaml':
      'plugin:\n  parameters: [{name: images, array: [cart:5]}]\n',
  }),
  ...under('updated-env', {
    'kustomization.yaml': OVERLAY,
    '.argocd-source.yaml': 'plugin:\n  env: [{name: IMAGE_TAG, value: "5"}]\n',
  }),
};
