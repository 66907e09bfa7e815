import type { CapstanConfig } from '../config/readCapstanConfig';
import type { CompositionProvider } from '../extensions/compositionProviders';
import type { DeliveryProvider } from '../extensions/deliveryProviders';
import type { RolloutProvider } from '../extensions/rolloutProviders';
import type { MirrorService } from '../mirror/types';
import { argocdProvider } from './argocd/provider';
import { crossplaneProvider } from './crossplane/provider';
import { flaggerProvider } from './flagger/provider';
import { fluxProvider } from './flux/provider';
import { kroProvider } from './kro/provider';

/**
 * Capstan's own delivery providers, less those that are switched off.
 *
 * @public
 */
export function builtInDeliveryProviders(
  { rollouts, workloads }: CapstanConfig,
  mirror: Pick<MirrorService, 'urlOf'>,
): DeliveryProvider[] {
  if (!workloads.enabled || !rollouts.enabled) return [];
  const { argocd, flux } = rollouts;
  const providers: DeliveryProvider[] = [];
  if (argocd.enabled) providers.push(argocdProvider(argocd, mirror));
  if (flux.enabled) providers.push(fluxProvider(flux));
  return providers;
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

/**
 * Capstan's own composition providers, less those that are switched off.
 *
 * @public
 */
export function builtInCompositionProviders({
  infrastructure: { crossplane, kro },
}: CapstanConfig): CompositionProvider[] {
  return [
    ...(crossplane.enabled ? [crossplaneProvider] : []),
    ...(kro.enabled ? [kroProvider] : []),
  ];
}
