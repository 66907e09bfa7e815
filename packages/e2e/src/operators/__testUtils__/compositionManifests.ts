import { farm } from '../../catalog/__testUtils__/manifests';
import { crd, manager } from './manifests';

// Stand-ins for what Crossplane and kro write, with only the fields that Capstan reads.

export const GROUP = 'platform.example.com';
export const CLOUD = 's3.cloud.example.com';
const PKG = 'pkg.crossplane.io';
const EXTENSIONS = 'apiextensions.crossplane.io';
const CLUSTER = { spec: { scope: 'Cluster' } };

const pluralOf = (kind: string) => `${kind.toLowerCase()}s`;
const namesOf = (kind: string) => ({ kind, plural: pluralOf(kind) });

export const crdOf = (group: string, kind: string, options = {}) =>
  crd(`${pluralOf(kind)}.${group}`, kind, options);

export const condition = (type, status, reason?, message?) => ({
  type,
  status,
  reason,
  message,
  lastTransitionTime: '2020-01-01T09:00:00Z',
});

function object(apiVersion, kind, path, { metadata = {}, ...rest } = {}) {
  const [name, namespace] = path.split('/').reverse();
  const uid = `${kind}-${name}`;
  return {
    apiVersion,
    kind,
    metadata: { name, namespace, uid, generation: 1, ...metadata },
    ...rest,
  };
}

export const refTo = ({ apiVersion, kind, metadata: { name, namespace } }) => ({
  apiVersion,
  kind,
  name,
  namespace,
});

export function ownedBy(owner, it) {
  const ref = { ...refTo(owner), uid: owner.metadata.uid, controller: true };
  return { ...it, metadata: { ...it.metadata, ownerReferences: [ref] } };
}

/** The tools' own CRDs, and a role such as Crossplane writes for what it defines. */
export const TOOLS = [
  ...['CompositeResourceDefinition', 'Composition'].map(kind =>
    crdOf(EXTENSIONS, kind, CLUSTER),
  ),
  ...['Provider', 'Function', 'Configuration'].flatMap(kind =>
    [kind, `${kind}Revision`].map(it =>
      crdOf(PKG, it, {
        ...CLUSTER,
        versions: [{ name: kind === 'Function' ? 'v1beta1' : 'v1' }],
      }),
    ),
  ),
  crdOf('kro.run', 'ResourceGraphDefinition', {
    ...CLUSTER,
    versions: [{ name: 'v1alpha1' }],
  }),
  object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'view-platform', {
    metadata: { labels: { 'rbac.crossplane.io/aggregate-to-view': 'true' } },
    rules: [
      { apiGroups: [GROUP, CLOUD], resources: ['*'], verbs: ['list', 'watch'] },
    ],
  }),
];

export const schemaWith = (field: string) => ({
  type: 'object',
  properties: {
    spec: { type: 'object', properties: { [field]: { type: 'integer' } } },
  },
});

/** An XRD, followed by its CRDs. With a claim it is a legacy one, and else namespaced. */
export function xrd(
  kind: string,
  { claim = undefined, keys = {}, versions = ['v1'], field = 'size' } = {},
) {
  const options = {
    versions: versions.map(name => ({ name })),
    schema: schemaWith(field),
  };
  return [
    object(
      `${EXTENSIONS}/v1`,
      'CompositeResourceDefinition',
      `${pluralOf(kind)}.${GROUP}`,
      {
        metadata: { annotations: farm(keys) },
        spec: {
          group: GROUP,
          names: namesOf(kind),
          ...(claim ? { claimNames: namesOf(claim) } : { scope: 'Namespaced' }),
          versions: versions.map(name => ({
            name,
            served: true,
            referenceable: name === versions.at(-1),
          })),
        },
        status: {
          conditions: ['Established', 'Offered'].map(it =>
            condition(it, 'True'),
          ),
        },
      },
    ),
    crdOf(GROUP, kind, { ...options, ...(claim && CLUSTER) }),
    ...(claim ? [crdOf(GROUP, claim, options)] : []),
  ];
}

/** A ResourceGraphDefinition and, unless it has failed, its CRD. */
export function rgd(
  kind: string,
  { plural = pluralOf(kind), failure = '' } = {},
) {
  const name = kind.toLowerCase();
  const labels = { 'kro.run/resource-graph-definition-name': name };
  return [
    object('kro.run/v1alpha1', 'ResourceGraphDefinition', name, {
      spec: { schema: { kind, apiVersion: 'v1' } },
      status: {
        state: failure ? 'Inactive' : 'Active',
        conditions: [
          failure
            ? condition('Ready', 'False', 'InvalidResourceGraph', failure)
            : condition('Ready', 'True'),
        ],
      },
    }),
    ...(failure
      ? []
      : [
          crd(`${plural}.kro.run`, kind, {
            labels,
            schema: schemaWith('replicas'),
          }),
        ]),
  ];
}

const statusOf = (failure?: string) => ({
  conditions: [
    condition('Synced', failure ? 'False' : 'True', 'Reconciled', failure),
    condition('Ready', 'True', 'Available'),
  ],
});

export const bucket = (path: string, failure?: string) =>
  object(`${CLOUD}/v1`, 'Bucket', path, {
    spec: { forProvider: {} },
    status: statusOf(failure),
  });

/** A namespaced composite, followed by its parts. Each part is a list that starts with the direct child. */
export function composite(kind: string, path: string, keys = {}, parts = []) {
  const parent = object(`${GROUP}/v1`, kind, path, {
    metadata: { annotations: farm(keys) },
    spec: {
      crossplane: {
        compositionRef: { name: kind.toLowerCase() },
        resourceRefs: parts.map(([child]) => refTo(child)),
      },
    },
    status: statusOf(),
  });
  return [
    parent,
    ...parts.flatMap(([child, ...rest]) => [ownedBy(parent, child), ...rest]),
  ];
}

/** A Database and its XDatabase. */
export function claimedDatabase(path: string, keys = {}) {
  const metadata = { annotations: farm(keys) };
  const status = statusOf();
  const own = object(`${GROUP}/v1`, 'Database', path, { metadata, status });
  const made = object(`${GROUP}/v1`, 'XDatabase', path.replace('/', '-'), {
    metadata,
    spec: { claimRef: refTo(own) },
    status,
  });
  return [{ ...own, spec: { resourceRef: refTo(made) } }, made];
}

export const composition = (name: string, functionName: string) =>
  object(`${EXTENSIONS}/v1`, 'Composition', name, {
    spec: { pipeline: [{ step: 'run', functionRef: { name: functionName } }] },
  });

/** A package, its active revision and, but for a Configuration, its Deployment. */
export function installed(
  kind: string,
  name: string,
  tag: string,
  { failure = undefined, objectRefs = [] } = {},
) {
  const apiVersion = `${PKG}/${kind === 'Function' ? 'v1beta1' : 'v1'}`;
  const image = `registry.example.com/${name}:${tag}`;
  const health = failure ? 'False' : 'True';
  const own = object(apiVersion, kind, name, {
    spec: { package: image },
    status: {
      currentRevision: `${name}-1a2b`,
      conditions: [
        condition('Installed', 'True', 'ActivePackageRevision'),
        condition('Healthy', health, 'PackageRevision'),
      ],
    },
  });
  const revision = ownedBy(
    own,
    object(apiVersion, `${kind}Revision`, `${name}-1a2b`, {
      spec: { image, desiredState: 'Active' },
      status: {
        conditions: [condition('Healthy', health, 'PackageRevision', failure)],
        objectRefs,
      },
    }),
  );
  const runtime = ownedBy(revision, {
    ...manager(`crossplane-system/${name}-1a2b`),
    status: {
      observedGeneration: 1,
      replicas: 1,
      updatedReplicas: 1,
      readyReplicas: 1,
      availableReplicas: 1,
    },
  });
  runtime.metadata.generation = 1;
  return kind === 'Configuration' ? [own, revision] : [own, revision, runtime];
}
