import type { CapstanConfig } from './readCapstanConfig';

/**
 * The clusters that the configuration expects Backstage to know, and the key that names each.
 *
 * @public
 */
export function clusterNamesIn({
  clusters,
  rollouts,
}: CapstanConfig): { key: string; name: string }[] {
  const hubs = rollouts.flux.enabled ? rollouts.flux.hubs : [];
  const paired = hubs.flatMap(hub => [hub, ...hub.destinations]);
  return [
    ...clusters.map(({ name }) => ({ key: 'capstan.clusters', name })),
    ...Array.from(new Set(paired.map(it => it.cluster)), name => ({
      key: 'capstan.rollouts.flux.hubs',
      name,
    })),
  ];
}
