import {
  builtInDeliveryProviders,
  builtInRolloutProviders,
  type CapstanConfig,
  type CapstanDeliveryProvidersExtensionPoint,
  type CapstanRolloutProvidersExtensionPoint,
  type DeliveryProvider,
  type MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { argoCdActions } from './argocd/provider';
import { argoRolloutsProvider } from './argoRollouts/provider';

/** Adds Capstan's own providers through the extension points, as any module does. */
export function addBuiltInProviders(
  points: CapstanDeliveryProvidersExtensionPoint &
    CapstanRolloutProvidersExtensionPoint,
  { config, mirror }: { config: CapstanConfig; mirror: MirrorService },
): void {
  if (!config.rollouts.enabled || !config.workloads.enabled) return;
  for (const provider of builtInDeliveryProviders(config, mirror))
    points.addDeliveryProvider(
      provider.id === 'argocd'
        ? ({ ...provider, actions: argoCdActions } as DeliveryProvider)
        : provider,
    );
  points.addRolloutProvider(argoRolloutsProvider(config, mirror));
  for (const provider of builtInRolloutProviders(config))
    points.addRolloutProvider(provider);
}
