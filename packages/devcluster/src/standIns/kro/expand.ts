import type { KubeObject } from '../../kubernetes/objects';
import { groupOf } from '../apiServer/resources';
import { valueAt } from '../fieldPaths';
import { definitionLabels, type RgdSpec } from './crdOfRgd';

export const INSTANCE_ID = 'kro.run/instance-id';

/** Fills in each `${PATH}`. One that stands alone keeps its value's type. */
function filled(value: unknown, variables: object): unknown {
  function read(path: string) {
    const found = valueAt(variables, path);
    if (found === undefined)
      throw new RangeError(`The stand-in cannot evaluate ${path}`);
    return found;
  }
  if (typeof value === 'string') {
    const whole = /^\$\{([^}]*)\}$/.exec(value);
    return whole
      ? read(whole[1])
      : value.replace(/\$\{([^}]*)\}/g, (_, path) => String(read(path)));
  }
  if (Array.isArray(value)) return value.map(it => filled(it, variables));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, it]) => [key, filled(it, variables)]),
  );
}

function marked(part: KubeObject, instance: KubeObject, id: string) {
  const { name, namespace, uid } = instance.metadata;
  const [group, version] = instance.apiVersion.split('/');
  const labels = {
    ...part.metadata.labels,
    'app.kubernetes.io/managed-by': 'kro',
    'kro.run/owned': 'true',
    'kro.run/node-id': id,
    [INSTANCE_ID]: String(uid),
    'kro.run/instance-group': group,
    'kro.run/instance-version': version,
    'kro.run/instance-kind': instance.kind,
    'kro.run/instance-name': name,
    ...(namespace && { 'kro.run/instance-namespace': namespace }),
  };
  return { ...part, metadata: { namespace, ...part.metadata, labels } };
}

/** What kro makes of an instance, if each expression is a field of that instance. */
export function partsOf(rgd: KubeObject, instance: KubeObject): KubeObject[] {
  const given = { schema: instance };
  return (rgd.spec as RgdSpec).resources.flatMap(resource => {
    const { id, template, includeWhen = [], forEach = [] } = resource;
    if (!template || resource.readyWhen || forEach.length > 1)
      throw new RangeError(`The stand-in cannot make ${id}`);
    if (!includeWhen.every(it => filled(it, given))) return [];
    const scopes = forEach.flatMap(Object.entries).map(([name, list]) =>
      (filled(list, given) as unknown[]).map(it => ({
        ...given,
        [name]: it,
      })),
    );
    return (scopes[0] ?? [given]).map(variables =>
      marked(filled(template, variables) as KubeObject, instance, id),
    );
  });
}

/** What kro writes on an instance, by which its parts are found. */
export function marksOf(
  rgd: KubeObject,
  instance: KubeObject,
  parts: KubeObject[],
) {
  const listed = (values: (string | undefined)[]) =>
    [...new Set(values)].filter(Boolean).sort().join();
  return {
    labels: definitionLabels(rgd),
    annotations: {
      'applyset.kubernetes.io/contains-group-kinds': listed(
        parts.map(it =>
          [it.kind, groupOf(it.apiVersion)].filter(Boolean).join('.'),
        ),
      ),
      'applyset.kubernetes.io/additional-namespaces': listed(
        parts
          .map(it => it.metadata.namespace)
          .filter(it => it !== instance.metadata.namespace),
      ),
    },
  };
}

/** An instance is active once its parts exist, whatever becomes of them. */
export function statusOf({ metadata }: KubeObject, error?: string) {
  const ready = error
    ? {
        status: 'False',
        reason: 'NotReady',
        message: `resource reconciliation failed: apply results contain errors: ${error}`,
      }
    : { status: 'True', reason: 'Ready', message: '' };
  return {
    state: error ? 'ERROR' : 'ACTIVE',
    conditions: [
      { type: 'Ready', ...ready, observedGeneration: metadata.generation },
    ],
  };
}
