export const [A, B, C] = [...'abc'].map(it => it.repeat(40));
export const onMain = (commit: string) => `main@sha1:${commit}`;

function metadataOf(path: string, more = {}) {
  const [namespace, name] = path.split('/');
  return { namespace, name, uid: path, generation: 1, ...more };
}

/** The labels that a Kustomization, or with `helm` a HelmRelease, puts on what it applies. */
export function appliedBy(path: string, tool = 'kustomize') {
  const { namespace, name } = metadataOf(path);
  return {
    [`${tool}.toolkit.fluxcd.io/name`]: name,
    [`${tool}.toolkit.fluxcd.io/namespace`]: namespace,
  };
}

export const workload = (path: string, labels = {}, more = {}) => ({
  ...metadataOf(path),
  cluster: 'staging',
  group: 'apps',
  kind: 'Deployment',
  labels,
  annotations: {},
  status: { images: [] },
  ...more,
});

const GROUPS = {
  Deployment: 'apps',
  Kustomization: 'kustomize.toolkit.fluxcd.io',
  HelmRelease: 'helm.toolkit.fluxcd.io',
  Kafka: 'kafka.strimzi.io',
  ConfigMap: '',
};

/** Of objects such as `Deployment/shop/cart`. */
export const inventory = (...objects: string[]) => ({
  entries: objects.map(object => {
    const [kind, namespace, name] = object.split('/');
    return { id: [namespace, name, GROUPS[kind], kind].join('_'), v: 'v1' };
  }),
});

export const condition = (type, status, reason, message = '', more = {}) => ({
  type,
  status,
  reason,
  message,
  observedGeneration: 1,
  lastTransitionTime: '2026-01-01T00:00:00Z',
  ...more,
});

export const ready = (message = '') =>
  condition('Ready', 'True', 'Succeeded', message);
export const failed = (reason: string, message: string, more = {}) =>
  condition('Ready', 'False', reason, message, more);

type Parts = { metadata?: object; spec?: object; status?: object };

const manifest =
  (kind: string, defaults: Parts) =>
  (path: string, { metadata, spec, status }: Parts = {}) => ({
    kind,
    metadata: metadataOf(path, metadata),
    spec: { ...defaults.spec, ...spec },
    status: {
      observedGeneration: 1,
      conditions: [ready()],
      ...defaults.status,
      ...status,
    },
  });

export const gitRepository = manifest('GitRepository', {
  spec: { url: 'https://bot:hunter2@github.com/shop/ops.git' },
  status: { artifact: { revision: onMain(A) } },
});

export const ociRepository = manifest('OCIRepository', {
  spec: { url: 'oci://ghcr.io/shop/ops' },
});

export const bucket = manifest('Bucket', {});

export const helmRepository = manifest('HelmRepository', {
  spec: { url: 'https://bot:hunter2@charts.example.com/stable' },
});

export const helmChart = manifest('HelmChart', {
  spec: { chart: 'cart', sourceRef: { kind: 'HelmRepository', name: 'ops' } },
  status: { artifact: { revision: '1.0.0' } },
});

/** It has applied Deployment/shop/cart at A, from the GitRepository `ops` beside it. */
export const kustomization = manifest('Kustomization', {
  spec: { path: './apps', sourceRef: { kind: 'GitRepository', name: 'ops' } },
  status: {
    lastAppliedRevision: onMain(A),
    lastAttemptedRevision: onMain(A),
    inventory: inventory('Deployment/shop/cart'),
  },
});

export const release = (version, status, chartVersion, more = {}) => ({
  version,
  status,
  chartName: 'cart',
  chartVersion,
  ...more,
});

/** It has installed Deployment/shop/cart at 1.0.0, from the HelmRepository `ops` beside it. */
export const helmRelease = manifest('HelmRelease', {
  spec: {
    chart: {
      spec: {
        chart: 'cart',
        sourceRef: { kind: 'HelmRepository', name: 'ops' },
      },
    },
  },
  status: {
    helmChart: 'shop/shop-cart',
    lastAttemptedGeneration: 1,
    lastAttemptedRevision: '1.0.0',
    history: [release(1, 'deployed', '1.0.0')],
    inventory: inventory('Deployment/shop/cart'),
  },
});

/** The conditions of a Kustomization in the middle of a run. */
export const running = (step: string, commit: string) => [
  condition(
    'Reconciling',
    'True',
    'Progressing',
    `${step} for revision ${onMain(commit)} with a timeout of 5m0s`,
  ),
  condition('Ready', 'Unknown', 'Progressing', 'Reconciliation in progress'),
];
