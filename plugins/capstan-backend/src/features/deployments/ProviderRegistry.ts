import { ConflictError } from '@backstage/errors';
import type {
  CapstanDeliveryProvidersExtensionPoint,
  CapstanRolloutProvidersExtensionPoint,
  DeliveringObject,
  DeliveryProvider,
  RolloutProvider,
  SteeringObject,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { compareText } from '@capstan-gitops/core';

export interface Providers {
  delivery: DeliveryProvider[];
  rollout: RolloutProvider[];
}

/** Modules start in no fixed order, so providers are kept in the order of their ids. */
function insert<P extends { id: string }>(providers: P[], provider: P): void {
  if (providers.some(({ id }) => id === provider.id))
    throw new ConflictError(`The provider ${provider.id} was added twice`);
  providers.push(provider);
  providers.sort((a, b) => compareText(a.id, b.id));
}

/** Implements the extension points for delivery and rollout providers. */
export class ProviderRegistry
  implements
    Providers,
    CapstanDeliveryProvidersExtensionPoint,
    CapstanRolloutProvidersExtensionPoint
{
  readonly delivery: DeliveryProvider[] = [];
  readonly rollout: RolloutProvider[] = [];

  addDeliveryProvider<T extends DeliveringObject>(
    provider: DeliveryProvider<T>,
  ): void {
    insert<DeliveryProvider>(this.delivery, provider);
  }

  addRolloutProvider<T extends SteeringObject>(
    provider: RolloutProvider<T>,
  ): void {
    insert<RolloutProvider>(this.rollout, provider);
  }
}
