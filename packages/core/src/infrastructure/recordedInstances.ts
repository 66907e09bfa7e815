import type { Entity } from '@backstage/catalog-model';
import {
  ANNOTATION_INSTANCES,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { stringAt, stringMapAt, tryParseJson, valueAt } from '../kubernetes';

/** An instance that the catalog's writer has found to be an entity's. */
export interface RecordedInstance {
  object: Required<ObjectRef>;
  environment?: string;
  /** Its own team, if that is not the entity's owner. */
  tenant?: string;
  /** The entity that it asked for, if that is another team's. */
  requested?: string;
  guest?: true;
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
    const requested = stringAt(entry, 'requested');
    const guest = valueAt(entry, 'guest') === true || undefined;
    return [{ object, environment, tenant, requested, guest }];
  });
}
