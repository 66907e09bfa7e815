import { controlledBy, type KubeObject } from '../../kubernetes/objects';

interface Schema {
  properties?: Record<string, Schema>;
  maxLength?: number;
  [keyword: string]: unknown;
}

interface Names {
  kind: string;
  plural: string;
  categories?: string[];
}

export interface XrdSpec {
  group: string;
  scope?: string;
  names: Names;
  claimNames?: Names;
  metadata?: Pick<KubeObject['metadata'], 'labels' | 'annotations'>;
  defaultCompositionRef?: { name: string };
  defaultCompositionUpdatePolicy?: string;
  defaultCompositeDeletePolicy?: string;
  versions: {
    name: string;
    served: boolean;
    referenceable: boolean;
    schema?: { openAPIV3Schema: Schema };
  }[];
}

const MAX_NAME_LENGTH = 63;
const STRING = { type: 'string' };
const TIME = { ...STRING, format: 'date-time' };

const object = (properties: object, required?: string[]) => ({
  type: 'object',
  required,
  properties,
});

/** An object of strings, which are required unless they end in `?`. */
const strings = (...names: string[]) =>
  object(
    Object.fromEntries(names.map(it => [it.replace('?', ''), STRING])),
    names.filter(it => !it.endsWith('?')),
  );

const oneOf = (values: string[], fallback?: string) => ({
  ...STRING,
  enum: values,
  default: fallback,
});

const SELECTOR = object(
  { matchLabels: { type: 'object', additionalProperties: STRING } },
  ['matchLabels'],
);

const choiceOfComposition = (policy?: string) => ({
  compositionRef: strings('name'),
  compositionSelector: SELECTOR,
  compositionRevisionRef: strings('name'),
  compositionRevisionSelector: SELECTOR,
  compositionUpdatePolicy: oneOf(['Automatic', 'Manual'], policy),
});

function compositeFields(spec: XrdSpec, scope: string) {
  const place = scope === 'Namespaced' ? [] : ['namespace?'];
  const fields = {
    ...choiceOfComposition(spec.defaultCompositionUpdatePolicy ?? 'Automatic'),
    resourceRefs: {
      type: 'array',
      items: strings('apiVersion', 'kind', 'name?', ...place),
      'x-kubernetes-list-type': 'atomic',
    },
  };
  return scope === 'LegacyCluster'
    ? {
        ...fields,
        claimRef: strings('apiVersion', 'kind', 'namespace', 'name'),
        writeConnectionSecretToRef: strings('name', 'namespace'),
      }
    : { crossplane: object(fields) };
}

const claimFields = (spec: XrdSpec) => ({
  ...choiceOfComposition(),
  compositeDeletePolicy: oneOf(
    ['Background', 'Foreground'],
    spec.defaultCompositeDeletePolicy ?? 'Background',
  ),
  resourceRef: strings('apiVersion', 'kind', 'name'),
  writeConnectionSecretToRef: strings('name'),
});

const CONDITIONS = {
  type: 'array',
  items: object(
    {
      ...strings('type', 'status', 'reason', 'message').properties,
      lastTransitionTime: TIME,
      observedGeneration: { type: 'integer', format: 'int64' },
    },
    ['lastTransitionTime', 'reason', 'status', 'type'],
  ),
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': ['type'],
};

const LEGACY_STATUS = {
  connectionDetails: object({ lastPublishedTime: TIME }),
  claimConditionTypes: {
    type: 'array',
    items: STRING,
    'x-kubernetes-list-type': 'set',
  },
};

const NESTED = [
  'items',
  'additionalProperties',
  'not',
  'allOf',
  'anyOf',
  'oneOf',
];

/** A CRD has no place for hints such as `x-ui-order`. */
function withoutHints<T>(schema: T): T {
  if (Array.isArray(schema)) return schema.map(withoutHints) as T;
  if (typeof schema !== 'object' || schema === null) return schema;
  const kept = Object.entries(schema)
    .filter(([key]) => !/^x-(?!kubernetes-)/.test(key))
    .map(([key, value]) => {
      if (NESTED.includes(key)) return [key, withoutHints(value)];
      if (key !== 'properties') return [key, value];
      const fields = Object.entries(value as object);
      return [
        key,
        Object.fromEntries(
          fields.map(([name, it]) => [name, withoutHints(it)]),
        ),
      ];
    });
  return Object.fromEntries(kept);
}

const RULES = 'x-kubernetes-validations';
const PRESERVE = 'x-kubernetes-preserve-unknown-fields';

/** Of the rest that an XRD says of `spec` or `status` itself, a default too, nothing is kept. */
const section = (given: Schema | undefined, added: object) => ({
  ...object({ ...given?.properties, ...added }),
  description: given?.description,
  required: given?.required,
  oneOf: given?.oneOf,
  [RULES]: given?.[RULES],
});

function schemaOf(given: Schema, fields: object, isLegacy: boolean) {
  const { metadata, spec, status } = given.properties ?? {};
  const maxLength = Math.min(
    metadata?.properties?.name?.maxLength ?? Infinity,
    MAX_NAME_LENGTH,
  );
  const properties = {
    ...strings('apiVersion', 'kind').properties,
    metadata: object({ name: { ...STRING, maxLength } }),
    spec: { ...section(spec, fields), [PRESERVE]: spec?.[PRESERVE] },
    status: section(status, {
      conditions: CONDITIONS,
      ...(isLegacy && LEGACY_STATUS),
    }),
  };
  const { description, [RULES]: rules } = given;
  return { ...object(properties, ['spec']), description, [RULES]: rules };
}

const COLUMNS = ['Synced', 'Ready'].map(type => ({
  name: type.toUpperCase(),
  type: 'string',
  jsonPath: `.status.conditions[?(@.type=='${type}')].status`,
}));

/**
 * A stand-in for the CRDs that Crossplane 2 makes of an XRD: the composite's, then any claim's.
 * Crossplane's own fields lack their descriptions. An XRD without a uid gives no owner.
 */
export function crdsOfXrd(xrd: KubeObject): KubeObject[] {
  const spec = xrd.spec as XrdSpec;
  const scope =
    spec.scope ??
    (xrd.apiVersion.endsWith('/v1') ? 'LegacyCluster' : 'Namespaced');

  const crdOf = (names: Names, category: string, fields: object) => ({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: {
      name: `${names.plural}.${spec.group}`,
      labels: { ...xrd.metadata.labels, ...spec.metadata?.labels },
      annotations: spec.metadata?.annotations,
      ownerReferences: xrd.metadata.uid && controlledBy(xrd),
    },
    spec: {
      group: spec.group,
      scope:
        category === 'claim' || scope === 'Namespaced'
          ? 'Namespaced'
          : 'Cluster',
      names: { ...names, categories: [...(names.categories ?? []), category] },
      versions: spec.versions.map(({ referenceable, schema, ...version }) => ({
        ...version,
        storage: referenceable,
        subresources: { status: {} },
        additionalPrinterColumns: COLUMNS,
        schema: {
          openAPIV3Schema: schemaOf(
            withoutHints(schema?.openAPIV3Schema ?? {}),
            fields,
            scope === 'LegacyCluster',
          ),
        },
      })),
    },
  });

  const crds = [crdOf(spec.names, 'composite', compositeFields(spec, scope))];
  if (spec.claimNames)
    crds.push(crdOf(spec.claimNames, 'claim', claimFields(spec)));
  // Drops what is undefined.
  return JSON.parse(JSON.stringify(crds));
}
