import type { CapstanConfig } from '../config/readCapstanConfig';
import type { DeliveryProvider } from '../extensions/deliveryProviders';
import type { RolloutProvider } from '../extensions/rolloutProviders';
import type { MirrorService } from '../mirror/types';
import { argocdProvider } from './argocd';
import { flaggerProvider } from './flagger/provider';

/**
 * Capstan's own delivery providers, less those that are switched off.
 *
 * @public
 */
export function builtInDeliveryProviders(
  { rollouts, workloads }: CapstanConfig,
  mirror: Pick<MirrorService, 'urlOf'>,
): DeliveryProvider[] {
  const isOn = workloads.enabled && rollouts.enabled && rollouts.argocd.enabled;
  return isOn ? [argocdProvider(rollouts.argocd, mirror)] : [];
}

/**
 * Capstan's own rollout providers that the catalog needs too, less those that are switched off.
 *
 * @public
 */
export function builtInRolloutProviders({
  rollouts,
  workloads,
}: CapstanConfig): RolloutProvider[] {
  const isOn =
    workloads.enabled && rollouts.enabled && rollouts.flagger.enabled;
  return isOn ? [flaggerProvider] : [];
}
