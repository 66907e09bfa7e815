import type {
  CapstanConfig,
  CapstanDeliveryProvidersExtensionPoint,
  CapstanRolloutProvidersExtensionPoint,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { argocdProvider } from './argocd/provider';
import { argoRolloutsProvider } from './argoRollouts/provider';

/** Adds Capstan's own providers through the extension points, as any module does. */
export function addBuiltInProviders(
  points: CapstanDeliveryProvidersExtensionPoint &
    CapstanRolloutProvidersExtensionPoint,
  { config, mirror }: { config: CapstanConfig; mirror: MirrorService },
): void {
  const { enabled, argocd } = config.rollouts;
  if (!enabled || !config.workloads.enabled) return;
  if (argocd.enabled)
    points.addDeliveryProvider(argocdProvider(argocd, mirror));
  points.addRolloutProvider(argoRolloutsProvider(config, mirror));
}
