export const API = 'admissionregistration.k8s.io/v1';

export const rule = (group, resource, more = {}) => ({
  apiGroups: [group],
  apiVersions: ['*'],
  operations: ['CREATE', 'UPDATE'],
  resources: [resource],
  ...more,
});

/** A policy on ConfigMaps that denies, unless the specs say otherwise, and its binding. */
export const bound = (name, spec, binding = {}) => [
  {
    apiVersion: API,
    kind: 'ValidatingAdmissionPolicy',
    metadata: { name },
    spec: {
      matchConstraints: { resourceRules: [rule('', 'configmaps')] },
      ...spec,
    },
  },
  {
    apiVersion: API,
    kind: 'ValidatingAdmissionPolicyBinding',
    metadata: { name: `${name}-binding` },
    spec: { policyName: name, validationActions: ['Deny'], ...binding },
  },
];

export const object = (apiVersion, kind, metadata, rest = {}) => ({
  apiVersion,
  kind,
  metadata,
  ...rest,
});

export const namespace = (name, labels = {}) =>
  object('v1', 'Namespace', { name, labels });

export function crd(kind, plural, scope, schema, versions = ['v1']) {
  const group = 'example.com';
  return object(
    'apiextensions.k8s.io/v1',
    'CustomResourceDefinition',
    { name: `${plural}.${group}` },
    {
      spec: {
        group,
        scope,
        names: { kind, plural },
        versions: versions.map((name, at) => ({
          name,
          served: true,
          storage: at === 0,
          schema: { openAPIV3Schema: { type: 'object', ...schema } },
        })),
      },
    },
  );
}

export const ANY_FIELDS = { 'x-kubernetes-preserve-unknown-fields': true };

export const toStream = objects =>
  objects.map(it => `---\n${JSON.stringify(it)}\n`).join('');
