import { stringifyEntityRef } from '@backstage/catalog-model';
import {
  ANNOTATION_CRD,
  ANNOTATION_OPERATOR,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { CatalogChoice } from '@capstan-gitops/core';
import { CatalogCache } from '../../ownership/CatalogCache';
import {
  annotationField,
  hasAnnotation,
  readCatalog,
  type CatalogServices,
} from '../../ownership/readCatalog';

export type Names = Pick<CatalogChoice, 'apis' | 'operators'>;

/** Reads which entities operators and CRDs have. Their usual names may be taken by another team. */
export class CatalogNames {
  readonly #cache = new CatalogCache<Names>();

  constructor(private readonly parts: CatalogServices) {}

  read(): Promise<Names> {
    return this.#cache.get(async () => {
      const [apis, operators] = await Promise.all([
        this.#load('api', ANNOTATION_CRD),
        this.#load('component', ANNOTATION_OPERATOR),
      ]);
      return { apis, operators };
    });
  }

  async #load(kind: string, annotation: string): Promise<Map<string, string>> {
    const items = await readCatalog(
      this.parts,
      { kind, ...hasAnnotation(annotation) },
      [annotationField(annotation)],
    );
    return new Map(
      items.map(it => [
        it.metadata.annotations![annotation],
        stringifyEntityRef(it),
      ]),
    );
  }
}
