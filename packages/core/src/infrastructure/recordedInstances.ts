import type { Entity } from '@backstage/catalog-model';
import {
  ANNOTATION_INSTANCES,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { stringMapAt, tryParseJson } from '../kubernetes';

/** An instance that the catalog's writer has found to be an entity's. */
export interface RecordedInstance {
  object: Required<ObjectRef>;
  environment?: string;
  /** Its own team, if that is not the entity's owner. */
  tenant?: string;
}

export function recordedInstances(entity: Entity): RecordedInstance[] {
  // Only on these does Capstan write the annotation. Elsewhere a file could forge it.
  if (!['component', 'resource'].includes(entity.kind.toLowerCase())) return [];
  const list = tryParseJson(
    entity.metadata.annotations?.[ANNOTATION_INSTANCES],
  );
  return (Array.isArray(list) ? list : []).flatMap(entry => {
    const { cluster, group, kind, namespace, name, environment, tenant } =
      stringMapAt(entry);
    if (!cluster || !group || !kind || !name) return [];
    const object = { cluster, group, kind, namespace: namespace ?? '', name };
    return [{ object, environment, tenant }];
  });
}
