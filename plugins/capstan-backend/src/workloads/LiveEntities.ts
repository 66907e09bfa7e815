import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import {
  stringifyEntityRef,
  type CompoundEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import { lookupOf, objectKey } from '@capstan-gitops/core';
import type { Access } from '../http/Access';
import type { Subscriptions } from '../subscriptions/Subscriptions';
import type { WorkloadIndex, Placed } from './WorkloadIndex';

export interface LiveEntity {
  entity: Entity;
  placements: Placed[];
}

/** The one way from a request to an entity's placements. */
export class LiveEntities {
  readonly #relations: ((placed: Placed) => string[])[] = [];

  constructor(
    private readonly access: Access,
    private readonly workloads: WorkloadIndex,
    private readonly subscriptions: Subscriptions,
  ) {}

  /** Subscribes an entity's readers also to the keys of what shows on its placements. */
  alsoFollow(relatedTo: (placed: Placed) => string[]): void {
    this.#relations.push(relatedTo);
  }

  /** Checks the caller's permission, and has later changes signalled. */
  async read(
    credentials: BackstageCredentials,
    name: CompoundEntityRef,
  ): Promise<LiveEntity> {
    const entity = await this.access.readableEntity(credentials, name);
    const placements = this.workloads.placementsOf(entity);
    const keys = placements.flatMap(placed => [
      objectKey(placed.object),
      ...this.#relations.flatMap(relatedTo => relatedTo(placed)),
    ]);
    this.subscriptions.subscribe('deployments', {
      entityRef: stringifyEntityRef(entity),
      keys,
      lookup: lookupOf(entity),
    });
    return { entity, placements };
  }
}
