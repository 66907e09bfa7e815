/** `{owner: 'a'}` becomes `{'farm.io/owner': 'a'}`. Keys with a slash stay as they are. */
export function farm(keys: Record<string, string>) {
  return Object.fromEntries(
    Object.entries(keys).map(([key, value]) => [
      key.includes('/') ? key : `farm.io/${key}`,
      value,
    ]),
  );
}

export function namespace(name: string, keys = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name, annotations: farm(keys) },
  };
}

const API_VERSIONS = {
  CronJob: 'batch/v1',
  Job: 'batch/v1',
  Service: 'v1',
  Rollout: 'argoproj.io/v1alpha1',
};

/** A workload at `namespace/name`, whose pods have the label `app`. */
export function workload(
  path: string,
  keys = {},
  { kind = 'Deployment', app = undefined, labels = undefined } = {},
) {
  const [space, name] = path.split('/');
  const podLabels = { app: app ?? name.slice(0, 63) };
  const template = {
    metadata: { labels: podLabels },
    spec: {
      containers: [{ name: 'app', image: 'registry.example.com/app:1' }],
      ...(kind.endsWith('Job') && { restartPolicy: 'Never' }),
    },
  };
  const specs = {
    CronJob: { schedule: '0 3 * * *', jobTemplate: { spec: { template } } },
    Job: { template },
    Service: { clusterIP: 'None', selector: podLabels, ports: [{ port: 80 }] },
  };
  return {
    apiVersion: API_VERSIONS[kind] ?? 'apps/v1',
    kind,
    metadata: {
      name,
      namespace: space,
      annotations: farm(keys),
      labels: { ...podLabels, ...labels },
    },
    spec: specs[kind] ?? { selector: { matchLabels: podLabels }, template },
  };
}

export function entity(kind: string, name: string, spec = {}, metadata = {}) {
  const required = {
    Component: {
      type: 'website',
      lifecycle: 'experimental',
      owner: 'payments',
    },
    API: {
      type: 'openapi',
      lifecycle: 'production',
      owner: 'payments',
      definition: 'openapi: 3.0.0',
    },
    Group: { type: 'team', children: [] },
  };
  return {
    apiVersion: 'backstage.io/v1alpha1',
    kind,
    metadata: { name, ...metadata },
    spec: { ...required[kind], ...spec },
  };
}

export function catalogInfo(...entities: object[]) {
  return entities.map(item => JSON.stringify(item)).join('\n---\n');
}
