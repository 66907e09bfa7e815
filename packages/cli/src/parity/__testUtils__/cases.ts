import type { Case } from './Case';
import { HELM } from './helmCases';

const DIRECTORY: Case[] = [
  { name: 'a directory', path: 'plain' },
  { name: 'YAML as people spell it', path: 'spelling' },
  {
    name: 'recurse',
    path: 'plain',
    builtIn: { directory: { recurse: true } },
    parameters: { recurse: 'true' },
  },
  {
    name: 'include and exclude',
    path: 'plain',
    builtIn: {
      directory: { recurse: true, include: '{a,[!a-c]?n}*', exclude: 'a.*' },
    },
    parameters: { recurse: 'true', include: '{a,[!a-c]?n}*', exclude: 'a.*' },
  },
  {
    name: 'a directory that looks like more',
    path: 'both',
    builtIn: { directory: { include: '*.yml' } },
    parameters: { 'source-type': 'directory', include: '*.yml' },
  },
  {
    name: 'a glob whose ends overlap',
    path: 'plain',
    builtIn: { directory: { exclude: 'a*a.yaml' } },
    parameters: { exclude: 'a*a.yaml' },
  },
  ...['[a-bZ].*', 'a.yaml '].map(include => ({
    name: `the glob "${include}"`,
    path: 'plain',
    builtIn: { directory: { include } },
    parameters: { include },
    refusal: /Argo CD would misread/,
  })),
  { name: 'Jsonnet', path: 'jsonnet', refusal: /Jsonnet is not supported/ },
  {
    name: 'a control character',
    path: 'control',
    refusal: /a.yaml:1: .*U\+0085/,
  },
  { name: 'a misspelt key', path: 'slip', refusal: /b.yaml:1: .*no kind/ },
  { name: 'no objects', path: 'nested', refusal: /set allow-empty/ },
  {
    name: 'no objects, on purpose',
    path: 'nested',
    parameters: { 'allow-empty': 'true' },
  },
  {
    name: 'a subtree with its catalog-info file',
    path: 'apps/cart/plain',
    subtree: 'apps/cart',
  },
  {
    name: 'a subtree below its catalog-info file',
    path: 'apps/cart/plain',
    subtree: 'apps/cart/plain',
    refusal:
      /Deployment cart is not stamped.*only apps\/cart\/plain.*manifest-generate-paths/,
  },
];

const overlay = (name, kustomize, parameters, more = {}): Case => ({
  name,
  path: 'overlay',
  builtIn: { kustomize },
  parameters,
  ...more,
});
const REPLACE = '- {op: replace, path: /spec/minReadySeconds, value: 2}';
const VARIABLES = { docs: '$ARGOCD_APP_NAME, $$5' };

const KUSTOMIZE: Case[] = [
  { name: 'a kustomization', path: 'overlay' },
  { name: 'a kustomization beside a chart', path: 'both' },
  overlay(
    'names, images and replicas',
    {
      namePrefix: 'new-',
      nameSuffix: '-b',
      namespace: 'other',
      images: ['cart=example.com/${ARGOCD_APP_PROJECT_NAME}:2'],
      replicas: [{ name: 'cart', count: { intVal: 3 } }],
    },
    {
      'name-prefix': 'new-',
      'name-suffix': '-b',
      'kustomize-namespace': 'other',
      images: ['cart=example.com/${ARGOCD_APP_PROJECT_NAME}:2'],
      replicas: { cart: '3' },
    },
  ),
  overlay(
    'forced labels and annotations',
    {
      commonLabels: { tier: '$ARGOCD_APP_NAME' },
      forceCommonLabels: true,
      commonAnnotations: VARIABLES,
      forceCommonAnnotations: true,
    },
    {
      'common-labels': { tier: '$ARGOCD_APP_NAME' },
      'force-common-labels': 'true',
      'common-annotations': VARIABLES,
      'force-common-annotations': 'true',
    },
  ),
  overlay(
    'a label that is taken',
    { commonLabels: { tier: 'new' } },
    { 'common-labels': { tier: 'new' } },
    { refusal: /tier already in/, bothFail: true },
  ),
  overlay(
    'labels outside selectors, and variables in annotations',
    {
      commonLabels: { a: 'b' },
      labelWithoutSelector: true,
      labelIncludeTemplates: true,
      commonAnnotations: VARIABLES,
      commonAnnotationsEnvsubst: true,
      forceCommonAnnotations: true,
    },
    {
      'common-labels': { a: 'b' },
      'label-without-selector': 'true',
      'label-include-templates': 'true',
      'common-annotations': VARIABLES,
      'common-annotations-envsubst': 'true',
      'force-common-annotations': 'true',
    },
  ),
  overlay(
    'patches and components',
    {
      patches: [
        { path: 'patch.yaml' },
        { target: { id: { name: 'cart' } }, patch: REPLACE },
      ],
      components: ['../gone', '../extra'],
      ignoreMissingComponents: true,
    },
    {
      patches: `[{path: patch.yaml}, {target: {name: cart}, patch: "${REPLACE}"}]`,
      components: ['../gone', '../extra'],
      'ignore-missing-components': 'true',
    },
  ),
  overlay(
    'a missing component',
    { components: ['../gone'] },
    { components: ['../gone'] },
    { refusal: /gone/, bothFail: true },
  ),
  overlay(
    'a base outside the subtree',
    {},
    {},
    {
      subtree: 'overlay',
      refusal: /"..\/base" cannot be read.*manifest-generate-paths/,
    },
  ),
  { name: "helmCharts with the cluster's capabilities", path: 'inflated' },
  {
    name: 'helmCharts with other capabilities',
    path: 'inflated',
    builtIn: {
      kustomize: {
        kubeVersion: 'v1.29.1-eks.2',
        apiVersions: ['example.com/v1'],
      },
    },
    parameters: {
      'kube-version': 'v1.29.1-eks.2',
      'api-versions': ['example.com/v1'],
    },
  },
];

const OVERRIDE_FILES: Case[] = [
  {
    name: 'files that override a kustomization',
    path: 'updated-overlay',
    builtIn: { kustomize: { images: ['cart:9'], commonLabels: { c: 'd' } } },
    parameters: { images: ['cart:9'], 'common-labels': { c: 'd' } },
    excludesPlugin: true,
  },
  {
    name: 'a file that overrides a chart',
    path: 'updated-chart',
    builtIn: { helm: { parameters: [{ name: 'replaced', value: '1' }] } },
    parameters: { set: { replaced: '1' } },
    excludesPlugin: true,
  },
];

export const CASES = [...DIRECTORY, ...KUSTOMIZE, ...HELM, ...OVERRIDE_FILES];
