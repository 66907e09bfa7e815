import type { AuthService } from '@backstage/backend-plugin-api';
import { CATALOG_FILTER_EXISTS } from '@backstage/catalog-client';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { ServiceUnavailableError, toError } from '@backstage/errors';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import {
  ANNOTATION_CRD,
  ANNOTATION_OPERATOR,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { CatalogChoice } from '@capstan-gitops/core';
import { Recent } from '../../ownership/Recent';
import { REF_FIELDS } from '../../ownership/OwnershipIndex';

export type Names = Pick<CatalogChoice, 'apis' | 'operators'>;

const fieldOf = (annotation: string) => `metadata.annotations.${annotation}`;

/** The entities that operators and CRDs have. Their plain names may be another team's. */
export class RecordedNames {
  readonly #recent = new Recent<Names>();

  constructor(
    private readonly parts: { auth: AuthService; catalog: CatalogService },
  ) {}

  read(): Promise<Names> {
    return this.#recent.get(async () => {
      const [apis, operators] = await Promise.all([
        this.#load('api', ANNOTATION_CRD),
        this.#load('component', ANNOTATION_OPERATOR),
      ]);
      return { apis, operators };
    });
  }

  async #load(kind: string, annotation: string): Promise<Map<string, string>> {
    const { auth, catalog } = this.parts;
    const { items } = await catalog
      .getEntities(
        {
          filter: { kind, [fieldOf(annotation)]: CATALOG_FILTER_EXISTS },
          fields: [...REF_FIELDS, fieldOf(annotation)],
        },
        { credentials: await auth.getOwnServiceCredentials() },
      )
      .catch(error => {
        throw new ServiceUnavailableError(
          `The catalog could not be read: ${toError(error).message}`,
        );
      });
    return new Map(
      items.map(it => [
        it.metadata.annotations![annotation],
        stringifyEntityRef(it),
      ]),
    );
  }
}
