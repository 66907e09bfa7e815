import type {
  ArgoApplication,
  DeliveryStatus,
  Health,
} from '@capstan-gitops/backstage-plugin-capstan-common';

const HEALTH = new Map<string, Health>([
  ['Healthy', 'healthy'],
  ['Progressing', 'progressing'],
  ['Suspended', 'paused'],
  ['Degraded', 'degraded'],
  ['Missing', 'degraded'],
]);

const SYNC = new Map<string, DeliveryStatus['sync']>([
  ['Synced', 'synced'],
  ['OutOfSync', 'out-of-sync'],
]);

/** An Application's state in the words that all delivery providers share. */
export function deliveryStatusOf(application: ArgoApplication): DeliveryStatus {
  const { health, sync, syncing, sources, deployedAt, error, url } =
    application;
  return {
    health: HEALTH.get(health) ?? 'unknown',
    phase: health === 'Unknown' ? undefined : health,
    message: error?.message,
    sync: syncing ? 'syncing' : (SYNC.get(sync) ?? 'unknown'),
    sources,
    deployedAt,
    error,
    url,
  };
}
