import type { Entity } from '@backstage/catalog-model';
import type { AlphaEntity } from '@backstage/catalog-model/alpha';
import {
  ANNOTATION_FORM,
  ANNOTATION_REVISION,
  STATUS_TYPE_PROBLEM,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  isSameJson,
  recordedInstances,
  recordedObjects,
  type Fields,
} from '@capstan-gitops/core';
import { recordedRegistrations } from '@capstan-gitops/core/microfrontends';
import type { CatalogDifference, ChangedField } from './types';

/** The catalog's own processors add these to an entity from a file. */
const ADDED_BY_CATALOG = [
  'backstage.io/view-url',
  'backstage.io/edit-url',
  'backstage.io/source-location',
].map(key => `metadata.annotations.${key}`);

const revisionOf = (entity: Entity) =>
  entity.metadata.annotations?.[ANNOTATION_REVISION];

/** The fields that Capstan decides, by path. */
function fieldsOf({ metadata, spec, status }: AlphaEntity) {
  const { uid, etag, namespace, annotations, labels, ...rest } = metadata;
  const under = (path: string, fields: Fields = {}) =>
    Object.entries(fields).map(([key, it]) => [`${path}.${key}`, it] as const);
  const fields = new Map<string, unknown>([
    ...under('metadata', rest),
    ...under('metadata.annotations', annotations),
    ...under('metadata.labels', labels),
    ...under('spec', spec),
  ]);
  fields.delete(`metadata.annotations.${ANNOTATION_REVISION}`);
  const problems = status?.items?.filter(it => it.type === STATUS_TYPE_PROBLEM);
  if (problems?.length)
    fields.set(
      'status',
      problems.map(it => it.message),
    );
  return fields;
}

function changedFields(held: Entity, next: Entity): ChangedField[] {
  // The writer would not touch it, so any difference is another processor's.
  if (revisionOf(held) === revisionOf(next)) return [];
  const [before, after] = [fieldsOf(held), fieldsOf(next)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter(path => after.has(path) || !ADDED_BY_CATALOG.includes(path))
    .map(path => ({ path, before: before.get(path), after: after.get(path) }))
    .filter(it => !isSameJson(it.before, it.after));
}

export interface Scope {
  /** Whether the preview has read the place where an object is. */
  covers(object: ObjectRef): boolean;
  /** Whether it has read the definition of an instance's kind, or knows that there is none. */
  knowsKindOf(instance: Required<ObjectRef>): boolean;
  /** False if there may be more to read, even where no entity says so. */
  isWhole: boolean;
}

/**
 * @param held - The catalog's version of each entity that Capstan has a part in, or would have.
 * @param next - The same entities after the writer has run. Those that it would remove are absent.
 */
export function compare(
  held: Map<string, Entity>,
  next: Map<string, Entity>,
  scope: Scope,
): CatalogDifference {
  const objectsOf = (entity: Entity): ObjectRef[] => [
    ...recordedObjects(entity),
    ...recordedRegistrations(entity),
  ];
  const isAllRead =
    scope.isWhole && [...held.values()].flatMap(objectsOf).every(scope.covers);
  /** A System or an operator does not say where it comes from. */
  const isRead = (entity: Entity, after?: Entity) => {
    if (!recordedInstances(entity).every(it => scope.knowsKindOf(it.object)))
      return false;
    const objects = objectsOf(entity);
    if (objects.length > 0) return objects.every(scope.covers);
    return isAllRead || (after !== undefined && objectsOf(after).length > 0);
  };

  const difference: CatalogDifference = {
    added: [...next.keys()].filter(ref => !held.has(ref)),
    changed: [],
    removed: [],
    unchanged: [],
    notCompared: [],
  };
  for (const entityRef of [...held.keys()].sort()) {
    const [before, after] = [held.get(entityRef)!, next.get(entityRef)];
    // Forms come from Katalogs, which a preview does not read.
    if (!after && before.metadata.annotations?.[ANNOTATION_FORM]) continue;
    const fields = after && changedFields(before, after);
    if (fields?.length === 0) difference.unchanged.push(entityRef);
    else if (!isRead(before, after)) difference.notCompared.push(entityRef);
    else if (fields) difference.changed.push({ entityRef, fields });
    else difference.removed.push(entityRef);
  }
  return difference;
}
