import type { OptionTable, Values } from '../options';

export const CLUSTER_OPTIONS = {
  kubeconfig: {
    type: 'string',
    value: 'FILE',
    help: 'Read the clusters of this file. Each is named after its context',
  },
  context: {
    type: 'array',
    value: 'NAME',
    help: 'Read this context. Default: all, as Capstan would watch all',
  },
} as const satisfies OptionTable;

export const MANIFEST_OPTIONS = {
  cluster: {
    type: 'string',
    value: 'NAME',
    help: 'The cluster that they stand for. Default: in-cluster',
  },
  namespace: {
    type: 'string',
    value: 'NAME',
    short: 'n',
    help: 'For objects without one. Default: the target of what delivers them, else default',
  },
  application: {
    type: 'map',
    value: 'NAME=PATH',
    help: 'Read PATH as what this Argo CD Application deploys',
  },
  kustomization: {
    type: 'map',
    value: 'NAME=PATH',
    help: 'Read PATH as what this Flux Kustomization applies. NAME may be NAMESPACE/NAME',
  },
  'helm-release': {
    type: 'map',
    value: 'NAME=PATH',
    help: 'The same for a Flux HelmRelease',
  },
} as const satisfies OptionTable;

export const COMMON_OPTIONS = {
  config: {
    type: 'array',
    value: 'FILE',
    help: 'A Backstage app-config. Later files override earlier ones',
  },
  adopt: {
    type: 'boolean',
    help: 'Switch adoption on, whatever the app-config says',
  },
  catalog: {
    type: 'string',
    value: 'URL',
    help: 'Compare with the catalog of this Backstage backend, and check owners against it. Its token is read from $BACKSTAGE_TOKEN',
  },
  output: {
    type: 'string',
    short: 'o',
    choices: ['text', 'json'],
    help: 'Default: text',
  },
} as const satisfies OptionTable;

export const OPTIONS = {
  ...CLUSTER_OPTIONS,
  ...MANIFEST_OPTIONS,
  ...COMMON_OPTIONS,
} as const;

export type PreviewFlags = Values<typeof OPTIONS>;
