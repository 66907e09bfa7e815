import {
  farm,
  namespace,
  workload,
} from '../../catalog/__testUtils__/manifests';

const OPEN = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const RBAC = 'rbac.authorization.k8s.io';
const OLM = 'operators.coreos.com/v1alpha1';

export const metadataOf = (path: string, more = {}) => {
  const [space, name] = path.split('/');
  return { namespace: space, name, ...more };
};

/** A CRD named `plural.group`. Its last version is the one of storage. */
export function crd(
  name: string,
  kind: string,
  { versions = [{ name: 'v1' }], schema = OPEN, spec = {}, labels = {} } = {},
) {
  const [plural, ...group] = name.split('.');
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name, labels },
    spec: {
      group: group.join('.'),
      scope: 'Namespaced',
      names: { kind, plural },
      versions: versions.map((version, index) => ({
        served: true,
        storage: index === versions.length - 1,
        subresources: { status: {} },
        schema: { openAPIV3Schema: schema },
        ...version,
      })),
      ...spec,
    },
  };
}

/** Stand-ins for OLM's own CRDs, which accept any fields. */
export function olmCrds() {
  const versions = [{ name: 'v1alpha1' }];
  return [
    crd(
      'clusterserviceversions.operators.coreos.com',
      'ClusterServiceVersion',
      { versions },
    ),
    crd('subscriptions.operators.coreos.com', 'Subscription', { versions }),
  ];
}

export function manager(path: string, tag = '1.0.0', labels = {}) {
  const deployment = workload(path, {}, { labels });
  Object.assign(deployment.spec.template.spec, {
    serviceAccountName: deployment.metadata.name,
    containers: [
      {
        name: 'manager',
        image: `registry.example.com/manager:${tag}`,
        ports: [{ name: 'metrics', containerPort: 8081 }],
      },
    ],
  });
  return deployment;
}

/** Lets a manager write a CRD's status: everywhere, or through a RoleBinding. */
export function statusRole(path: string, name: string, isLocal = false) {
  const account = metadataOf(path);
  const [plural, ...group] = name.split('.');
  return [
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRole',
      metadata: { name: account.name },
      rules: [
        {
          apiGroups: [group.join('.')],
          resources: [`${plural}/status`],
          verbs: ['patch'],
        },
      ],
    },
    {
      apiVersion: `${RBAC}/v1`,
      kind: isLocal ? 'RoleBinding' : 'ClusterRoleBinding',
      metadata: isLocal ? account : { name: account.name },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: account.name },
      subjects: [{ kind: 'ServiceAccount', ...account }],
    },
  ];
}

export const WIDGETS = 'widgets.acme.example.com';
export const WIDGET_MANAGER =
  'widget-system/widget-operator-controller-manager';

export function widgetCrd(versions = [{ name: 'v1' }], size = 'How large.') {
  const spec = {
    type: 'object',
    required: ['size'],
    properties: {
      size: { type: 'integer', minimum: 1, description: size },
      password: { type: 'string', description: '![x](https://example.com/x)' },
      $text: { type: 'string' },
      source: { ...OPEN, default: { $ref: 'https://example.com/x' } },
    },
  };
  const schema = { type: 'object', properties: { spec, status: OPEN } };
  return crd(WIDGETS, 'Widget', { versions, schema });
}

/** An operator that was installed without OLM. */
export function widgetOperator(tag: string) {
  return [
    namespace('widget-system'),
    manager(WIDGET_MANAGER, tag),
    ...statusRole(WIDGET_MANAGER, WIDGETS),
  ];
}

export function widget(path: string, keys = {}, more = {}) {
  return {
    apiVersion: 'acme.example.com/v1',
    kind: 'Widget',
    metadata: metadataOf(path, { annotations: farm(keys), ...more }),
    spec: { size: 1, password: 'in-the-spec' },
  };
}

export const QUEUES = 'queues.mq.example.com';

export function queueRelease(space: string, version: string, more = {}) {
  return {
    apiVersion: OLM,
    kind: 'ClusterServiceVersion',
    metadata: metadataOf(`${space}/queueoperator.v${version}`, more),
    spec: {
      displayName: 'Queue Operator',
      description: '# Queues\n\nRuns [queues](javascript:x) <img src=x>.',
      version,
      links: [
        { name: 'Docs', url: 'https://example.com/docs' },
        { name: 'Files', url: 'file:///etc/hosts' },
      ],
      customresourcedefinitions: { owned: [{ name: QUEUES }] },
      install: { spec: { deployments: [{ name: 'queue-operator' }] } },
    },
  };
}

export function subscription(path: string, spec = {}) {
  const metadata = metadataOf(path);
  return {
    apiVersion: OLM,
    kind: 'Subscription',
    metadata,
    spec: {
      name: metadata.name,
      channel: 'stable',
      source: 'community',
      sourceNamespace: 'olm',
      ...spec,
    },
  };
}

export function lease(path: string, holderIdentity: string, ageSeconds = 0) {
  const renewTime = new Date(Date.now() - ageSeconds * 1000)
    .toISOString()
    .replace('Z', '000Z');
  return {
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: metadataOf(path),
    spec: { holderIdentity, renewTime, leaseDurationSeconds: 600 },
  };
}
