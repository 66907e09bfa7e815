import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import {
  ownerOf,
  sharedWithOf,
  TeamFinder,
  type OwningTeam,
} from '@capstan-gitops/core';
import type { WorkloadIndex, Placed } from '../workloads/WorkloadIndex';
import { CatalogCache } from './CatalogCache';
import { readCatalog, type CatalogServices } from './readCatalog';

/** Says which team an object or an entity belongs to. It is valid until the next `await`. */
export interface Tenancy {
  teamOf: TeamFinder['of'];
  owningTeamOf(entity: Entity, placements: Placed[]): OwningTeam;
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
    const teams = new TeamFinder(components, settings, ref => groups.has(ref));
    return {
      teamOf: (...given) => teams.of(...given),
      owningTeamOf(entity, placements) {
        const claims = placements.flatMap(({ claim, guest }) =>
          claim && !guest && !claim.partner ? claim : [],
        );
        return {
          owner: ownerOf(entity),
          members: teams.ofClaims(claims),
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
