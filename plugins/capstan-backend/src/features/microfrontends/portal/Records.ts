import type { AuthService } from '@backstage/backend-plugin-api';
import { CATALOG_FILTER_EXISTS } from '@backstage/catalog-client';
import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import { ServiceUnavailableError, toError } from '@backstage/errors';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import {
  ANNOTATION_MICROFRONTENDS,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { recordedRegistrations } from '@capstan-gitops/core/microfrontends';
import { Recent } from '../../../ownership/Recent';
import { REF_FIELDS } from '../../../ownership/OwnershipIndex';

const FIELD = `metadata.annotations.${ANNOTATION_MICROFRONTENDS}`;

/** The entities that have registrations, by ref. They are the same for every caller. */
export class Records {
  readonly #recent = new Recent<Map<string, ObjectRef[]>>();
  #size = 0;

  constructor(
    private readonly catalog: CatalogService,
    private readonly auth: AuthService,
  ) {}

  /** @param fresh - An entity that was just read, and so beats the cache. */
  async read(fresh?: Entity): Promise<ReadonlyMap<string, ObjectRef[]>> {
    const records = await this.#recent.get(() => this.#load(), this.#size);
    if (fresh) {
      const record = recordedRegistrations(fresh);
      const ref = stringifyEntityRef(fresh);
      if (record.length > 0) records.set(ref, record);
      else records.delete(ref);
    }
    return records;
  }

  async #load(): Promise<Map<string, ObjectRef[]>> {
    const { items } = await this.catalog
      .getEntities(
        {
          filter: { [FIELD]: CATALOG_FILTER_EXISTS },
          fields: [...REF_FIELDS, FIELD],
        },
        { credentials: await this.auth.getOwnServiceCredentials() },
      )
      .catch(error => {
        throw new ServiceUnavailableError(
          `The catalog could not be read: ${toError(error).message}`,
        );
      });
    this.#size = items.length;
    return new Map(
      items.map(it => [stringifyEntityRef(it), recordedRegistrations(it)]),
    );
  }
}
