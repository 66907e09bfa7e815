import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import type { CompoundEntityRef } from '@backstage/catalog-model';
import type { DeploymentsResponse } from '@capstan-gitops/backstage-plugin-capstan-common';
import { deploymentsOf } from './deploymentsOf';
import type { WorkloadIndex } from './WorkloadIndex';
import type { LiveEntities, LiveEntity } from './LiveEntities';

export type DeploymentsDecorator = (
  response: DeploymentsResponse,
  live: LiveEntity,
  credentials: BackstageCredentials,
) => Promise<DeploymentsResponse>;

/** Answers where an entity runs, for its page and for the actions registry. */
export class Deployments {
  readonly #decorators: DeploymentsDecorator[] = [];

  constructor(
    private readonly workloads: WorkloadIndex,
    private readonly entities: LiveEntities,
  ) {}

  decorateWith(decorator: DeploymentsDecorator): void {
    this.#decorators.push(decorator);
  }

  async read(
    credentials: BackstageCredentials,
    name: CompoundEntityRef,
  ): Promise<DeploymentsResponse> {
    const live = await this.entities.read(credentials, name);
    let response = deploymentsOf(this.workloads, live.entity, live.placements);
    for (const decorate of this.#decorators)
      response = await decorate(response, live, credentials);
    return response;
  }
}
