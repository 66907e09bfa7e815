import type { AuthService } from '@backstage/backend-plugin-api';
import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import {
  ANNOTATION_MICROFRONTENDS,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { recordedRegistrations } from '@capstan-gitops/core/microfrontends';
import { CatalogCache } from '../../../ownership/CatalogCache';
import {
  annotationField,
  hasAnnotation,
  readCatalog,
} from '../../../ownership/readCatalog';

/** The entities that have registrations, by ref. They are the same for every caller. */
export class Records {
  readonly #cache = new CatalogCache<Map<string, ObjectRef[]>>(it => it.size);

  constructor(
    private readonly catalog: CatalogService,
    private readonly auth: AuthService,
  ) {}

  /** @param fresh - An entity that was just read, and so beats the cache. */
  async read(fresh?: Entity): Promise<ReadonlyMap<string, ObjectRef[]>> {
    const records = await this.#cache.get(() => this.#load());
    if (fresh) {
      const record = recordedRegistrations(fresh);
      const ref = stringifyEntityRef(fresh);
      if (record.length > 0) records.set(ref, record);
      else records.delete(ref);
    }
    return records;
  }

  async #load(): Promise<Map<string, ObjectRef[]>> {
    const items = await readCatalog(
      { auth: this.auth, catalog: this.catalog },
      hasAnnotation(ANNOTATION_MICROFRONTENDS),
      [annotationField(ANNOTATION_MICROFRONTENDS)],
    );
    return new Map(
      items.map(it => [stringifyEntityRef(it), recordedRegistrations(it)]),
    );
  }
}
