import { stringify } from 'yaml';

/** Made up. Errors of both controllers come to quote it. */
export const PASSWORD = 'open sesame 4711';

export const imageOf = (name: string, tag: string) =>
  `registry.example.com/${name}:${tag}`;

export const manifests = (...objects: object[]) =>
  objects.map(it => stringify(it)).join('---\n');

export const SHOP = {
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: 'shop', annotations: { 'farm.io/owner': 'retail' } },
};

/** It sets no `replicas`, so that another controller may. */
export const deployment = (name: string, tag: string) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: {
    name,
    namespace: 'shop',
    annotations: { 'farm.io/component': name },
  },
  spec: {
    selector: { matchLabels: { app: name } },
    template: {
      metadata: { labels: { app: name } },
      spec: { containers: [{ name: 'app', image: imageOf(name, tag) }] },
    },
  },
});

export const service = (name: string, { port = 80, labels = {} } = {}) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name, namespace: 'shop', labels },
  spec: { selector: { app: name }, ports: [{ port }] },
});

/** A chart whose image is tagged like itself, unless the values say otherwise. */
export const chart = (name: string, version: string) => ({
  'Chart.yaml': stringify({ apiVersion: 'v2', name, version }),
  'templates/deployment.yaml': [
    '{{- if .Values.strict }}',
    '{{- fail (printf "the password %s is too weak" .Values.database.password) }}',
    '{{- end }}',
    stringify(deployment(name, 'TAG')).replace(
      'TAG',
      '{{ .Values.tag | default .Chart.Version }}',
    ),
  ].join('\n'),
});

export const under = (folder: string, files: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]),
  );

// No interval is over before the story is, so nothing happens between its steps.
const fluxObject =
  (apiVersion: string, kind: string, defaults = {}) =>
  (name: string, spec: object = {}, namespace = 'shop') => ({
    apiVersion,
    kind,
    metadata: { name, namespace },
    spec: { interval: '1h', ...defaults, ...spec },
  });

const SOURCE_API = 'source.toolkit.fluxcd.io/v1';
const TIMEOUT = { timeout: '60s' };

export const FROM_GIT = {
  kind: 'GitRepository',
  name: 'flux-system',
  namespace: 'flux-system',
};

export const gitRepository = fluxObject(SOURCE_API, 'GitRepository', TIMEOUT);
export const helmRepository = fluxObject(SOURCE_API, 'HelmRepository', TIMEOUT);
export const ociRepository = fluxObject(SOURCE_API, 'OCIRepository', {
  ...TIMEOUT,
  insecure: true,
});
export const kustomization = fluxObject(
  'kustomize.toolkit.fluxcd.io/v1',
  'Kustomization',
  { sourceRef: FROM_GIT, prune: true },
);
export const helmRelease = fluxObject(
  'helm.toolkit.fluxcd.io/v2',
  'HelmRelease',
);
