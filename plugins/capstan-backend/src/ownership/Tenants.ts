import type { AuthService } from '@backstage/backend-plugin-api';
import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import { ServiceUnavailableError, toError } from '@backstage/errors';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import {
  ownerOf,
  sharedWithOf,
  Sides,
  type Holder,
} from '@capstan-gitops/core';
import type { WorkloadIndex, Placed } from '../workloads/WorkloadIndex';
import { Recent } from './Recent';
import { REF_FIELDS } from './OwnershipIndex';

/** Whose objects and entities are, valid until the next `await`. */
export interface Tenancy {
  sideOf: Sides['of'];
  holderOf(entity: Entity, placements: Placed[]): Holder;
}

/** Applies the catalog writer's rules of tenancy to this replica's view. */
export class Tenants {
  readonly #groups = new Recent<Set<string>>();
  #size = 0;

  constructor(
    private readonly parts: {
      auth: AuthService;
      catalog: CatalogService;
      workloads: WorkloadIndex;
    },
  ) {}

  async read(): Promise<Tenancy> {
    const { components, settings } = this.parts.workloads;
    const groups = await this.#groups.get(() => this.#load(), this.#size);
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
    const { auth, catalog } = this.parts;
    const { items } = await catalog
      .getEntities(
        {
          filter: { kind: 'group', 'metadata.namespace': 'default' },
          fields: REF_FIELDS,
        },
        { credentials: await auth.getOwnServiceCredentials() },
      )
      .catch(error => {
        throw new ServiceUnavailableError(
          `The catalog could not say which teams there are: ${toError(error).message}`,
        );
      });
    this.#size = items.length;
    return new Set(items.map(it => stringifyEntityRef(it)));
  }
}
