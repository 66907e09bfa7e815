import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import {
  ownerOf,
  sharedWithOf,
  Sides,
  type Holder,
} from '@capstan-gitops/core';
import type { WorkloadIndex, Placed } from '../workloads/WorkloadIndex';
import { CatalogCache } from './CatalogCache';
import { readCatalog, type CatalogServices } from './readCatalog';

/** Says which team an object or an entity belongs to. It is valid until the next `await`. */
export interface Tenancy {
  sideOf: Sides['of'];
  holderOf(entity: Entity, placements: Placed[]): Holder;
}

/** Applies the catalog module's tenancy rules to this replica's graph. */
export class TenantLookup {
  readonly #groups = new CatalogCache<Set<string>>(it => it.size);

  constructor(
    private readonly parts: CatalogServices & { workloads: WorkloadIndex },
  ) {}

  async read(): Promise<Tenancy> {
    const { components, settings } = this.parts.workloads;
    const groups = await this.#groups.get(() => this.#load());
    const sides = new Sides(components, settings, ref => groups.has(ref));
    return {
      sideOf: (...given) => sides.of(...given),
      holderOf(entity, placements) {
        const claims = placements.flatMap(({ claim, guest }) =>
          claim && !guest && !claim.partner ? claim : [],
        );
        return {
          owner: ownerOf(entity),
          members: sides.ofClaims(claims),
          sharedWith: [
            ...claims.flatMap(claim => claim.own.sharedWith ?? []),
            ...sharedWithOf(entity, settings.annotationPrefix),
          ],
        };
      },
    };
  }

  /** The Groups that a Namespace can be named after. */
  async #load(): Promise<Set<string>> {
    const filter = { kind: 'group', 'metadata.namespace': 'default' };
    const items = await readCatalog(this.parts, filter);
    return new Set(items.map(it => stringifyEntityRef(it)));
  }
}
