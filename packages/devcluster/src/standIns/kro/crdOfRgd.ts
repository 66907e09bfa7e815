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
const MARKERS = ['default', 'description', 'minimum', 'maximum', 'required'];

function typeOf(name: string): object {
  if (name.startsWith('[]'))
    return { type: 'array', items: typeOf(name.slice(2)) };
  if (!TYPES.includes(name))
    throw new RangeError(`The stand-in does not know the type ${name}`);
  return { type: name };
}

/** Reads `TYPE | marker=value …`, whose values are JSON. */
function fieldOf(text: string): { required?: boolean; default?: unknown } {
  const [type] = text.split('|');
  const markers = [...text.matchAll(/(\w+)=("[^"]*"|\S+)/g)].map(
    ([, name, value]) => {
      if (!MARKERS.includes(name))
        throw new RangeError(`The stand-in does not know the marker ${name}`);
      return [name, JSON.parse(value)];
    },
  );
  return { ...typeOf(type.trim()), ...Object.fromEntries(markers) };
}

function objectOf(fields: Fields): object {
  const read = Object.entries(fields).map(([name, field]) => {
    if (typeof field !== 'string') return { name, schema: objectOf(field) };
    const { required, ...schema } = fieldOf(field);
    return { name, required, schema };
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
    spec: objectOf(schema.spec ?? {}),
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
