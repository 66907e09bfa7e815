import type { ClusterObject } from '../../extensions/providerApi';
import type { Deliverer, KubeConfigReference } from './model';

/** A cluster whose Flux deploys to others, as in `capstan.rollouts.flux.hubs`. */
export interface Hub {
  cluster: string;
  /** The cluster that each Secret or ConfigMap of the hub leads to. */
  destinations: (KubeConfigReference & {
    namespace: string;
    cluster: string;
  })[];
}

/** The cluster that an object deploys to. Nothing if that is a remote one which is not paired. */
export function destinationOf(
  { cluster, object: { namespace, kubeConfig } }: ClusterObject<Deliverer>,
  hubs: Hub[],
): string | undefined {
  if (!kubeConfig) return cluster;
  const pairs = hubs
    .flatMap(hub => (hub.cluster === cluster ? hub.destinations : []))
    .filter(
      it =>
        it.namespace === namespace &&
        it.secretName === kubeConfig.secretName &&
        it.configMapName === kubeConfig.configMapName,
    );
  const pair =
    pairs.find(it => it.key === kubeConfig.key) ?? pairs.find(it => !it.key);
  return pair?.cluster;
}

/** The clusters in which an object of this namespace may deploy to `cluster`, itself first. */
export function clustersDeployingTo(
  cluster: string,
  namespace: string,
  hubs: Hub[],
): string[] {
  const paired = hubs.filter(hub =>
    hub.destinations.some(
      it => it.cluster === cluster && it.namespace === namespace,
    ),
  );
  return [cluster, ...paired.map(hub => hub.cluster)];
}
