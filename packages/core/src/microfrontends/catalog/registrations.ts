import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { StringMap } from '../../kubernetes';
import type { Registry } from '../evaluation/model';
import type { PolyfeaKindName } from '../resources/kinds';
import type { NamespacedName, PolyfeaObject } from '../resources/model';
import type { NamespacePolicy } from '../resources/readClass';

/**
 * The slow-changing part of one of Polyfea's resources: all that entities are
 * made from. It is stored, so a change of its shape needs a migration.
 */
export interface KnownRegistration {
  object: ObjectRef & { kind: PolyfeaKindName };
  createdAt: string;
  annotations: StringMap;
  /** Of a class. */
  title?: string;
  namespacePolicy?: NamespacePolicy;
  /** Of a MicroFrontend. `selector` is the Service's, if that exists. */
  service?: NamespacedName & { selector?: StringMap };
  frontendClass?: string;
  dependsOn?: string[];
  /** Of a WebComponent. */
  microFrontend?: NamespacedName;
}

export function registrationsOf(
  cluster: string,
  registry: Registry,
): KnownRegistration[] {
  const common = (
    kind: PolyfeaKindName,
    { namespace, name, createdAt, declaration }: PolyfeaObject,
  ) => ({
    object: { cluster, namespace, kind, name },
    createdAt,
    annotations: declaration.annotations,
  });
  return [
    ...Array.from(registry.classes.values(), ({ object }) => ({
      ...common('MicroFrontendClass', object),
      title: object.title,
      namespacePolicy: object.namespacePolicy,
    })),
    ...Array.from(registry.microFrontends.values(), ({ object, service }) => ({
      ...common('MicroFrontend', object),
      service:
        object.service?.type === 'cluster'
          ? {
              namespace: object.service.namespace,
              name: object.service.name,
              selector:
                service?.state === 'found' ? service.selector : undefined,
            }
          : undefined,
      frontendClass: object.frontendClass,
      dependsOn: object.dependsOn,
    })),
    ...Array.from(registry.webComponents.values(), ({ object }) => ({
      ...common('WebComponent', object),
      microFrontend: object.microFrontend,
    })),
  ];
}
