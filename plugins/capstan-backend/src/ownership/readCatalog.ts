import type { AuthService } from '@backstage/backend-plugin-api';
import {
  CATALOG_FILTER_EXISTS,
  type EntityFilterQuery,
  type QueryEntitiesInitialRequest,
  type QueryEntitiesRequest,
  type QueryEntitiesResponse,
} from '@backstage/catalog-client';
import type { Entity } from '@backstage/catalog-model';
import { ServiceUnavailableError, toError } from '@backstage/errors';
import type { CatalogService } from '@backstage/plugin-catalog-node';

export const REF_FIELDS = ['kind', 'metadata.namespace', 'metadata.name'];

export interface CatalogServices {
  auth: AuthService;
  catalog: CatalogService;
}

export const annotationField = (key: string) => `metadata.annotations.${key}`;

export const hasAnnotation = (key: string) => ({
  [annotationField(key)]: CATALOG_FILTER_EXISTS,
});

export type CatalogQuery = NonNullable<QueryEntitiesInitialRequest['query']>;

const PAGE_SIZE = 2_000;

function unavailable(error: unknown): never {
  throw new ServiceUnavailableError(
    `The catalog could not be read: ${toError(error).message}`,
  );
}

/** Reads entities with Capstan's own rights. Each has its ref's fields and the given ones. */
export async function readCatalog(
  { auth, catalog }: CatalogServices,
  filter: EntityFilterQuery,
  fields: string[] = [],
): Promise<Entity[]> {
  const { items } = await catalog
    .getEntities(
      { filter, fields: [...REF_FIELDS, ...fields] },
      { credentials: await auth.getOwnServiceCredentials() },
    )
    .catch(unavailable);
  return items;
}

/** The same for a predicate, which can also say what an entity must lack. */
export async function queryCatalog(
  { auth, catalog }: CatalogServices,
  query: CatalogQuery,
  fields: string[],
): Promise<Entity[]> {
  const credentials = await auth.getOwnServiceCredentials();
  const page = { fields: [...REF_FIELDS, ...fields], limit: PAGE_SIZE };
  const entities: Entity[] = [];
  let request: QueryEntitiesRequest | undefined = { ...page, query };
  while (request) {
    const answer: QueryEntitiesResponse = await catalog
      .queryEntities(request, { credentials })
      .catch(unavailable);
    entities.push(...answer.items);
    const { nextCursor: cursor } = answer.pageInfo;
    request = cursor ? { ...page, cursor } : undefined;
  }
  return entities;
}

/** The entities with these refs, in the same order. Without `fields`, they are whole. */
export async function readEntities(
  { auth, catalog }: CatalogServices,
  entityRefs: string[],
  fields?: string[],
): Promise<(Entity | undefined)[]> {
  if (entityRefs.length === 0) return [];
  const { items } = await catalog
    .getEntitiesByRefs(
      { entityRefs, fields },
      { credentials: await auth.getOwnServiceCredentials() },
    )
    .catch(unavailable);
  return items;
}
