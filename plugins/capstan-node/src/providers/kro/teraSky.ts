import {
  listAt,
  stringAt,
  type CompositionDefinition,
  type TeraSkyEntity,
  type TeraSkyInstanceSettings,
  type TeraSkySubject,
} from '../../extensions/providerApi';

export interface Rgd extends CompositionDefinition {
  /** The `apiVersion:kind` of each template. */
  templates: string[];
}

export const templatesOf = (raw: unknown): string[] =>
  listAt(raw, 'spec', 'resources').flatMap(it => {
    const apiVersion = stringAt(it, 'template', 'apiVersion');
    const kind = stringAt(it, 'template', 'kind');
    return apiVersion && kind ? `${apiVersion}:${kind}` : [];
  });

export function teraSkyEntityOf(
  { object, uid, kind, definition }: TeraSkySubject<Rgd>,
  { kro: { enabled, instances } }: TeraSkyInstanceSettings,
): TeraSkyEntity | undefined {
  if (!enabled || !instances.ingestAllInstances) return undefined;
  return {
    kind: instances.ingestAsResources ? 'resource' : 'component',
    type: 'kro-instance',
    annotations: {
      'component-type': 'kro-instance',
      'kro-rgd-name': definition.name,
      'kro-rgd-id': definition.uid,
      'kro-rgd-crd-name': `${kind.plural}.${kind.group}`,
      'kro-instance-uid': uid,
      'kro-instance-namespace': object.namespace,
      'kro-instance-name': object.name,
      'kro-sub-resources': definition.templates.join(',').toLowerCase(),
    },
  };
}
