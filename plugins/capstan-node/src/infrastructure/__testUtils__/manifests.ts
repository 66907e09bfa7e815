export const GROUP = 'platform.example.com';
export const CLOUD = 's3.cloud.example.com';
export const HOURS_AGO = '2020-01-01T09:00:00Z';

export const condition = (type, status, reason?, message?, more = {}) => ({
  type,
  status,
  reason,
  message,
  lastTransitionTime: HOURS_AGO,
  ...more,
});

const SYNCED = condition('Synced', 'True', 'ReconcileSuccess');
export const READY = [SYNCED, condition('Ready', 'True', 'Available')];
export const CREATING = [SYNCED, condition('Ready', 'False', 'Creating')];
export const failing = (message, more = {}) => [
  condition('Synced', 'False', 'ReconcileError', message, more),
  condition('Ready', 'False', 'Creating'),
];

const namesOf = kind => ({ kind, plural: `${kind.toLowerCase()}s` });

export const crd = (group, kind, scope = 'Namespaced', more: any = {}) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${namesOf(kind).plural}.${group}`, labels: more.labels },
  spec: {
    group,
    scope,
    names: namesOf(kind),
    versions: (more.versions ?? ['v1']).map(name => ({
      name,
      served: true,
      subresources: more.isStatusless ? undefined : { status: {} },
    })),
  },
});

/** An object whose uid is its kind and `id`, which is `namespace/name` or a name. */
export function object(apiVersion, kind, id, more: any = {}) {
  const [name, namespace] = id.split('/').reverse();
  const { metadata, conditions, status, ...rest } = more;
  return {
    apiVersion,
    kind,
    metadata: {
      name,
      namespace,
      uid: `${kind}-${id.replace('/', '-')}`,
      creationTimestamp: '2020-01-01T08:00:00Z',
      generation: 1,
      ...metadata,
    },
    status: conditions ? { ...status, conditions } : status,
    ...rest,
  };
}

export const refTo = ({ apiVersion, kind, metadata: { name, namespace } }) => ({
  apiVersion,
  kind,
  name,
  namespace,
});

const withMetadata = (it, more) => ({
  ...it,
  metadata: { ...it.metadata, ...more },
});

export const ownedBy = (owner, it) =>
  withMetadata(it, {
    ownerReferences: [
      { ...refTo(owner), uid: owner.metadata.uid, controller: true },
    ],
  });

export const xrd = (kind, spec = {}, version = 'v1') =>
  object(
    'apiextensions.crossplane.io/v2',
    'CompositeResourceDefinition',
    `${namesOf(kind).plural}.${GROUP}`,
    {
      spec: {
        group: GROUP,
        names: namesOf(kind),
        versions: [{ name: version, served: true, referenceable: true }],
        ...spec,
      },
      conditions: ['Established', 'Offered'].map(it => condition(it, 'True')),
    },
  );

export const bucket = (id, conditions = READY, more = {}) =>
  object(`${CLOUD}/v1`, 'Bucket', id, {
    spec: { forProvider: {} },
    conditions,
    ...more,
  });

/** A namespaced composite that lists these references. */
export const store = (id, resourceRefs, conditions = CREATING, spec = {}) =>
  object(`${GROUP}/v1`, 'Store', id, {
    spec: { ...spec, crossplane: { resourceRefs } },
    conditions,
  });

/** The same, followed by its parts, which name it in turn. */
export function storeOf(id, parts, conditions = CREATING) {
  const parent = store(id, parts.map(refTo), conditions);
  return [parent, ...parts.map(it => ownedBy(parent, it))];
}

/** A claim, its composite and that one's parts. */
export function claimOf(id, parts, conditions = CREATING) {
  const claim: any = object(`${GROUP}/v1`, 'Database', id, { conditions });
  const composite = object(`${GROUP}/v1`, 'XDatabase', id.replace('/', '-'), {
    spec: { claimRef: refTo(claim), resourceRefs: parts.map(refTo) },
    conditions,
  });
  claim.spec = { resourceRef: refTo(composite) };
  return [claim, composite, ...parts.map(it => ownedBy(composite, it))];
}

export const rgd = (kind, status: any = { state: 'Active' }, group?) =>
  object('kro.run/v1alpha1', 'ResourceGraphDefinition', kind.toLowerCase(), {
    spec: { schema: { kind, group, apiVersion: 'v1' } },
    status,
  });

export const webApp = (id, kinds, status: any = { state: 'ACTIVE' }, also?) =>
  object('kro.run/v1', 'WebApp', id, {
    metadata: {
      annotations: {
        'applyset.kubernetes.io/contains-group-kinds': kinds,
        'applyset.kubernetes.io/additional-namespaces': also,
      },
    },
    status,
  });

export const madeBy = (instance, it) =>
  withMetadata(it, {
    labels: {
      'kro.run/instance-id': instance.metadata.uid,
      'kro.run/node-id': it.kind.toLowerCase(),
    },
  });

/** Both tools, with a definition of each sort, and a provider's kinds. */
export const PLATFORM = [
  crd('apiextensions.crossplane.io', 'CompositeResourceDefinition', 'Cluster', {
    versions: ['v1', 'v2'],
  }),
  crd('kro.run', 'ResourceGraphDefinition', 'Cluster', {
    versions: ['v1alpha1'],
  }),
  xrd('Store', { scope: 'Namespaced' }),
  crd(GROUP, 'Store'),
  xrd('XDatabase', { claimNames: namesOf('Database') }),
  crd(GROUP, 'XDatabase', 'Cluster'),
  crd(GROUP, 'Database'),
  rgd('WebApp'),
  crd('kro.run', 'WebApp', 'Namespaced', {
    labels: { 'kro.run/resource-graph-definition-name': 'webapp' },
  }),
  crd(CLOUD, 'Bucket'),
  crd(CLOUD, 'Queue'),
];

/** A role such as Crossplane writes for its XRDs and providers. */
export const viewRole = (...apiGroups) =>
  object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'view-platform', {
    metadata: { labels: { 'rbac.crossplane.io/aggregate-to-view': 'true' } },
    rules: [{ apiGroups, resources: ['*'], verbs: ['get', 'list', 'watch'] }],
  });
