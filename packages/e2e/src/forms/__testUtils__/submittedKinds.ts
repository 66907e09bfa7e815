/** The group that deploy/opt-in grants. */
const GRANTED = 'platform.myorg.io';

const KINDS = {
  shop: { kind: 'Shop', group: GRANTED },
  cache: { kind: 'Cache', group: GRANTED },
  queue: { kind: 'Queue', group: 'other.example.com' },
  /** Its CRD is never installed. */
  topic: { kind: 'Topic', group: GRANTED },
};

type Name = keyof typeof KINDS;

export function crdOf(name: Name) {
  const { kind, group } = KINDS[name];
  const spec = {
    type: 'object',
    properties: {
      image: {
        type: 'string',
        description: 'What to run.',
        'x-kubernetes-validations': [
          { rule: "self != 'old'", message: 'that image is too old' },
        ],
      },
      size: { type: 'string', enum: ['small', 'large'], default: 'small' },
      backup: { type: 'boolean', default: true },
      replicas: { type: 'integer', default: 2, minimum: 0, maximum: 9 },
      mode: { type: 'integer' },
    },
    'x-kubernetes-validations': [
      {
        rule: "!has(self.image) || self.image != 'banned'",
        message: 'that image is banned',
      },
    ],
  };
  const openAPIV3Schema = { type: 'object', properties: { spec } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${name}s.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural: `${name}s` },
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          schema: { openAPIV3Schema },
        },
      ],
    },
  };
}

export function katalogOf(names: Name[], serve: object = {}): string {
  const entry = (name: Name) => ({
    apiTypes: { ...KINDS[name], version: 'v1', plural: `${name}s` },
    serve: {
      enabled: true,
      namespace: 'apps',
      fields: {
        image: { label: 'Image', required: true, order: 2 },
        size: { order: 3 },
        backup: { order: 4 },
        replicas: { order: 5 },
      },
      labels: { team: { label: 'Team', required: true, order: 1 } },
      annotations: {
        'canary.myorg.io': { type: 'boolean', order: 6 },
        ticket: {
          order: 7,
          when: [{ field: 'canary.myorg.io', equals: 'true' }],
        },
      },
      ...serve,
    },
    validation: {
      rules: [
        {
          field: '{{ isDNS1123Subdomain (getLabel . "team") }}',
          equals: 'true',
          link: 'team',
          message: 'Team must be a DNS name',
        },
        {
          field: 'spec.image',
          notSuffix: ':latest',
          action: 'warn',
          message: 'Pin the tag',
        },
      ],
    },
    operatorBox: {
      onReconcile: {
        deployments: [
          {
            image: '{{ .spec.image }}',
            replicas:
              '{{ ternary (eq (getAnnotation . "canary.myorg.io") "true") "1" "3" }}',
          },
        ],
      },
    },
  });
  const crds = Object.fromEntries(names.map(name => [name, entry(name)]));
  return JSON.stringify(
    { apiVersion: 'orkestra.orkspace.io/v1', kind: 'Katalog', spec: { crds } },
    null,
    2,
  );
}
