import type { AuthService } from '@backstage/backend-plugin-api';
import {
  CATALOG_FILTER_EXISTS,
  type EntityFilterQuery,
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
    .catch(error => {
      throw new ServiceUnavailableError(
        `The catalog could not be read: ${toError(error).message}`,
      );
    });
  return items;
}
