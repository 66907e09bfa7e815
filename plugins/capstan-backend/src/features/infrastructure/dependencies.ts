import {
  RELATION_DEPENDS_ON,
  stringifyEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import {
  readEntities,
  type CatalogServices,
} from '../../ownership/readCatalog';

export const MAX_DEPENDENCIES = 100;
const MAX_DEPTH = 3;

export interface Dependencies {
  /** By ref, nearest first. One that the catalog lacks has no value. */
  entities: Map<string, Entity | undefined>;
  isCut: boolean;
}

export const dependenciesIn = (entity: Entity) =>
  (entity.relations ?? [])
    .filter(it => it.type === RELATION_DEPENDS_ON)
    .map(it => it.targetRef.toLocaleLowerCase('en-US'))
    .filter(ref => /^(resource|component):/.test(ref));

/** A component's own dependencies are that component's concern, and not its callers'. */
const leadsOn = (entity: Entity) => entity.kind.toLowerCase() === 'resource';

/** What an entity depends on, and what those Resources do, whoever may read them. */
export async function readDependencies(
  services: CatalogServices,
  entity: Entity,
): Promise<Dependencies> {
  const own = stringifyEntityRef(entity);
  const entities: Dependencies['entities'] = new Map();
  let isCut = false;
  let level = [entity];
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    const wanted = [...new Set(level.flatMap(dependenciesIn))].filter(
      ref => ref !== own && !entities.has(ref),
    );
    const refs = wanted.slice(0, MAX_DEPENDENCIES - entities.size);
    isCut ||= refs.length < wanted.length;
    const found = await readEntities(services, refs);
    refs.forEach((ref, at) => entities.set(ref, found[at]));
    level = found.flatMap(it => (it && leadsOn(it) ? it : []));
  }
  return { entities, isCut };
}

/** The dependencies that a caller could find too, through the entities that they may read. */
export function dependenciesSeen(
  entity: Entity,
  { entities }: Dependencies,
  mayRead: (ref: string) => boolean,
): Entity[] {
  const seen = new Set<Entity>();
  const visit = (from: Entity) => {
    for (const ref of dependenciesIn(from)) {
      const next = entities.get(ref);
      if (!next || seen.has(next) || !mayRead(ref)) continue;
      seen.add(next);
      if (leadsOn(next)) visit(next);
    }
  };
  visit(entity);
  return [...seen];
}
