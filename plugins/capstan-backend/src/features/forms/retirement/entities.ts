import {
  RELATION_DEPENDENCY_OF,
  stringifyEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import {
  type ObjectRef,
  type RetiredEntity,
  type RetirementPlan,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  isProvidedByCapstan,
  recordedObjects,
  sortedSet,
} from '@capstan-gitops/core';
import type { Caller } from '../access';
import type { FormServices } from '../services';

const MAX_DEPENDENTS = 200;

/** @param isWhole - Whether `isGoing` knows of all that the resource has made. */
function fateOf(
  entity: Entity,
  isGoing: (object: ObjectRef) => boolean,
  isWhole: boolean,
): Omit<RetiredEntity, 'entityRef'> {
  if (!isProvidedByCapstan(entity))
    return {
      fate: 'stays',
      reason: 'It is registered from elsewhere, such as a catalog file.',
    };
  const objects = recordedObjects(entity).filter(it => !it.guest);
  const rest = objects.filter(it => !isGoing(it));
  const left = rest.length;
  if (left === 0 && objects.length > 0) return { fate: 'goes' };
  if (left === 0)
    return { fate: 'stays', reason: 'Something else puts it in the catalog.' };
  const clusters = sortedSet(rest.map(it => it.cluster)).join(' and ');
  const others = `${left} other ${left === 1 ? 'object' : 'objects'} in ${clusters}`;
  return isWhole
    ? { fate: 'stays', reason: `It has ${others}.` }
    : { fate: 'unknown', reason: `It has ${others}, which may go too.` };
}

/** What becomes of these entities, and who depends on them, as far as the catalog shows the caller. */
export async function describeEntities(
  { access, catalog }: FormServices,
  { credentials }: Caller,
  entityRefs: string[],
  isGoing: (object: ObjectRef) => boolean,
  isWhole: boolean,
): Promise<
  Pick<RetirementPlan, 'entities' | 'dependents' | 'hiddenDependents'>
> {
  const asCaller = await access.forCatalog(credentials);
  const read = async (refs: string[], fields?: string[]) =>
    refs.length === 0
      ? []
      : (
          await catalog.getEntitiesByRefs(
            { entityRefs: refs, fields },
            asCaller,
          )
        ).items;

  const found = (await read(sortedSet(entityRefs))).flatMap(it => it ?? []);
  const entities = found.map(it => ({
    entityRef: stringifyEntityRef(it),
    ...fateOf(it, isGoing, isWhole),
  }));
  const going = entities.filter(it => it.fate === 'goes');
  const links = found
    .flatMap(entity =>
      (entity.relations ?? [])
        .filter(it => it.type === RELATION_DEPENDENCY_OF)
        .map(it => ({
          entityRef: it.targetRef,
          on: stringifyEntityRef(entity),
        })),
    )
    .filter(link => !going.some(it => it.entityRef === link.entityRef));
  const refs = sortedSet(links.map(it => it.entityRef));
  const seen = await read(refs.slice(0, MAX_DEPENDENTS), ['kind']);
  const named = new Set(refs.filter((_, at) => seen[at]));
  return {
    entities,
    dependents: links.filter(it => named.has(it.entityRef)),
    hiddenDependents: refs.length - named.size,
  };
}
