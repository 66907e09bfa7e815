import { ConflictError } from '@backstage/errors';
import type {
  DeliveryProvider,
  RolloutProvider,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { compareText } from '@capstan-gitops/core';

/** Modules start in no fixed order, so providers are kept in the order of their ids. */
function insert<P extends { id: string }>(providers: P[], provider: P): void {
  if (providers.some(({ id }) => id === provider.id))
    throw new ConflictError(`The provider ${provider.id} was added twice`);
  providers.push(provider);
  providers.sort((a, b) => compareText(a.id, b.id));
}

/** Holds the providers. It implements the extension points for delivery and rollout providers. */
export class ProviderRegistry {
  readonly delivery: DeliveryProvider[] = [];
  readonly rollout: RolloutProvider[] = [];

  addDeliveryProvider(provider: DeliveryProvider): void {
    insert(this.delivery, provider);
  }

  addRolloutProvider(provider: RolloutProvider): void {
    insert(this.rollout, provider);
  }
}
