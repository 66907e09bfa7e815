import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import {
  ANNOTATION_MICROFRONTENDS,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MicrofrontendServer } from '@capstan-gitops/backstage-plugin-capstan-node';
import { objectKey } from '@capstan-gitops/core';
import { recordedRegistrations } from '@capstan-gitops/core/microfrontends';
import { CatalogCache } from '../../../ownership/CatalogCache';
import {
  annotationField,
  hasAnnotation,
  readCatalog,
} from '../../../ownership/readCatalog';
import type { SharedServices } from '../../../services/SharedServices';
import { ClusterView, type EntityOf } from './ClusterView';

async function readRecords(services: SharedServices) {
  const items = await readCatalog(
    services,
    hasAnnotation(ANNOTATION_MICROFRONTENDS),
    [annotationField(ANNOTATION_MICROFRONTENDS)],
  );
  return new Map(
    items.map(it => [stringifyEntityRef(it), recordedRegistrations(it)]),
  );
}

/** @param fresh - An entity that was just read, and so is newer than the cache. */
export type ReadViews = (fresh?: Entity) => Promise<ClusterView[]>;

/**
 * Joins each cluster's registry with the entities that its objects are attached to. Only
 * the catalog's writer knows which team has a name, so its annotation on each entity decides.
 */
export function viewReader(
  services: SharedServices,
  server: MicrofrontendServer | undefined,
): ReadViews {
  /** Each entity's objects, by entity ref. They are the same for every caller. */
  const cache = new CatalogCache<Map<string, ObjectRef[]>>(it => it.size);
  return async fresh => {
    const records = await cache.get(() => readRecords(services));
    if (fresh) {
      const record = recordedRegistrations(fresh);
      const ref = stringifyEntityRef(fresh);
      if (record.length > 0) records.set(ref, record);
      else records.delete(ref);
    }
    const refByObject = new Map(
      [...records].flatMap(([ref, objects]) =>
        objects.map(object => [objectKey(object), ref] as const),
      ),
    );
    return services.microfrontends.clusters().map(it => {
      const cluster = it.name;
      const entityOf: EntityOf = (kind, id) => {
        const [name, namespace = ''] = id.split('/').reverse();
        return refByObject.get(objectKey({ cluster, namespace, kind, name }));
      };
      return new ClusterView(
        cluster,
        it.registry(),
        it.sources(),
        entityOf,
        server,
      );
    });
  };
}
