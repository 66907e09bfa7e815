import type { KubeObject } from '../../kubernetes/objects';
import { standInKind } from '../crds';

type Fields = { [name: string]: string | Fields };

export interface RgdSpec {
  schema: {
    apiVersion: string;
    kind: string;
    group?: string;
    scope?: string;
    spec?: Fields;
    types?: Fields;
  };
  resources: {
    id: string;
    template?: object;
    includeWhen?: string[];
    forEach?: Record<string, string>[];
    readyWhen?: string[];
  }[];
}

const STRING = { type: 'string' };
const TYPES = ['string', 'integer', 'boolean'];
const IMMUTABLE = { rule: 'self == oldSelf', message: 'field is immutable' };
const TEXT_MARKERS = ['description', 'pattern'];
const JSON_MARKERS = [
  'default',
  'minimum',
  'maximum',
  'minItems',
  'maxItems',
  'minLength',
  'maxLength',
  'required',
];

function typeOf(name: string, types: Fields): object {
  if (name.startsWith('[]'))
    return { type: 'array', items: typeOf(name.slice(2), types) };
  const [, values] = /^map\[string\](.+)/.exec(name) ?? [];
  if (values)
    return { type: 'object', additionalProperties: typeOf(values, types) };
  const own = Object.hasOwn(types, name) ? types[name] : undefined;
  if (own)
    return typeof own === 'string' ? fieldOf(own, types) : objectOf(own, types);
  if (!TYPES.includes(name))
    throw new RangeError(`The stand-in does not know the type ${name}`);
  return { type: name };
}

/** Reads `TYPE | marker=value …`. */
function fieldOf(
  text: string,
  types: Fields,
): { required?: boolean; default?: unknown } {
  const type = text.split('|')[0].trim();
  const markers = [...text.matchAll(/(\w+)=("[^"]*"|\S+)/g)].map(
    ([, name, value]) => {
      const bare = value.replace(/^"(.*)"$/, '$1');
      if (name === 'immutable' && value === 'true')
        return ['x-kubernetes-validations', [IMMUTABLE]];
      if (name === 'validation')
        return [
          'x-kubernetes-validations',
          [{ rule: bare, message: 'validation failed' }],
        ];
      if (name === 'enum' && type === 'string') return [name, bare.split(',')];
      if (
        TEXT_MARKERS.includes(name) ||
        (name === 'default' && type === 'string')
      )
        return [name, bare];
      if (!JSON_MARKERS.includes(name))
        throw new RangeError(`The stand-in does not know the marker ${name}`);
      return [name, JSON.parse(value)];
    },
  );
  return { ...typeOf(type, types), ...Object.fromEntries(markers) };
}

function objectOf(fields: Fields, types: Fields): object {
  const read = Object.entries(fields).map(([name, field]) => {
    if (typeof field !== 'string')
      return { name, schema: objectOf(field, types) };
    const schema = fieldOf(field, types);
    // An object's own `required` lists its members.
    const { required, ...rest } = schema;
    return required === true
      ? { name, required, schema: rest }
      : { name, schema };
  });
  const required = read.filter(it => it.required).map(it => it.name);
  const hasDefaults = read.some(it => 'default' in it.schema);
  return {
    type: 'object',
    properties: Object.fromEntries(read.map(it => [it.name, it.schema])),
    ...(required.length > 0 ? { required } : hasDefaults && { default: {} }),
  };
}

const STATUS = {
  type: 'object',
  properties: {
    state: STRING,
    conditions: {
      type: 'array',
      items: {
        type: 'object',
        properties: {
          lastTransitionTime: STRING,
          message: STRING,
          observedGeneration: { type: 'integer' },
          reason: STRING,
          status: STRING,
          type: STRING,
        },
      },
    },
  },
};

export function kindOfRgd(rgd: KubeObject) {
  const { apiVersion, kind, group = 'kro.run' } = (rgd.spec as RgdSpec).schema;
  return { ...standInKind(`${group}/${apiVersion}`, kind), group };
}

export function crdNameOf(rgd: KubeObject): string {
  const { plural, group } = kindOfRgd(rgd);
  return `${plural}.${group}`;
}

/** What kro puts on a definition's CRD and on its instances. */
export const definitionLabels = ({ metadata }: KubeObject) => ({
  'kro.run/owned': 'true',
  'kro.run/resource-graph-definition-id': String(metadata.uid),
  'kro.run/resource-graph-definition-name': metadata.name,
});

/** A stand-in for the CRD that kro makes of a definition. It knows a part of SimpleSchema, and no `status`. */
export function crdOfRgd(rgd: KubeObject): KubeObject {
  const { schema } = rgd.spec as RgdSpec;
  const { group, kind, plural } = kindOfRgd(rgd);
  const properties = {
    apiVersion: STRING,
    kind: STRING,
    metadata: { type: 'object' },
    spec: objectOf(schema.spec ?? {}, schema.types ?? {}),
    status: STATUS,
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: crdNameOf(rgd), labels: definitionLabels(rgd) },
    spec: {
      group,
      scope: schema.scope ?? 'Namespaced',
      names: { kind, plural },
      versions: [
        {
          name: schema.apiVersion,
          served: true,
          storage: true,
          subresources: { status: {} },
          schema: { openAPIV3Schema: { type: 'object', properties } },
        },
      ],
    },
  };
}
