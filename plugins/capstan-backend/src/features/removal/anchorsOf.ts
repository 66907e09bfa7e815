import { ANNOTATION_LOCATION, type Entity } from '@backstage/catalog-model';
import {
  ANNOTATION_CRD,
  ANNOTATION_MICROFRONTENDS,
  ANNOTATION_OPERATOR,
  type EntityAnchor,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  ORIGIN,
  recordedInstances,
  recordedPlacements,
  stringMapAt,
  tryParseJson,
} from '@capstan-gitops/core';

function refOf(record: unknown): ObjectRef {
  const { cluster, namespace = '', kind, name } = stringMapAt(record);
  return { cluster, namespace, kind, name };
}

/** What makes Capstan provide an entity, by the entity's own annotations. */
export function anchorsOf(entity: Entity, prefix: string): EntityAnchor[] {
  const { name, annotations = {} } = entity.metadata;
  const kind = entity.kind.toLowerCase();
  const ignore = `${prefix}/ignore: "true"`;
  const found: EntityAnchor[] = [];
  const add = (reason: string, remedy: string, objects: unknown[] = []) =>
    found.push({ reason, remedy, objects: objects.map(refOf) });

  const workloads = recordedPlacements(entity).filter(it => !it.guest);
  if (workloads.length > 0)
    add(
      'These workloads run as it.',
      `Remove them from what deploys them, or annotate each with ${ignore} to keep it running outside the catalog.`,
      workloads,
    );
  const instances = recordedInstances(entity).map(it => it.object);
  if (instances.length > 0)
    add(
      'These instances belong to it.',
      `Remove them from what deploys them, which deletes what they have made, or annotate each with ${ignore} to keep it outside the catalog.`,
      instances,
    );
  const registrations = tryParseJson(annotations[ANNOTATION_MICROFRONTENDS]);
  if (Array.isArray(registrations) && registrations.length > 0)
    add(
      'These microfrontend resources belong to it.',
      'Remove them from what deploys them.',
      registrations,
    );
  const crd = annotations[ANNOTATION_CRD];
  if (crd || annotations[ANNOTATION_OPERATOR])
    add(
      crd
        ? `A cluster has the CRD ${crd}.`
        : 'A cluster has this operator’s CRDs.',
      'Uninstall it, or ask the platform team to add its API group to capstan.operators.excludedGroups.',
    );
  if (found.length > 0) return found;

  const location = annotations[ANNOTATION_LOCATION] ?? ORIGIN;
  if (kind === 'template')
    add(
      'It is one of Capstan’s forms.',
      'Ask the platform team to switch the form off in its Katalog, or to take it out of capstan.forms.',
    );
  else if (location !== ORIGIN)
    add(
      `It is defined in ${location.replace(/^url:/, '')}, which a workload names in ${prefix}/catalog-url.`,
      'Remove it from that file.',
    );
  else if (kind === 'system')
    add(
      `Components from the clusters are in the System ${name}.`,
      `It goes with the last of them, or when ${prefix}/system puts them in another.`,
    );
  else
    add(
      'It is made from an object in a cluster, or by one of Capstan’s modules.',
      'Ask the platform team to remove what it stands for.',
    );
  return found;
}
