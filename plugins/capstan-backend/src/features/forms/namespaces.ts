import { sortedSet } from '@capstan-gitops/core';
import type { FormServices } from './services';

/** Those of Kubernetes, of its distributions, and of the usual tools. What is put there may act with their rights. */
const SYSTEM_NAMESPACE =
  /^((kube|openshift|gke|cattle)-.+|.+-(system|operators?)|openshift|argocd|argo-(cd|rollouts)|backstage|cert-manager|crossplane|external-(dns|secrets)|flux|ingress-nginx|kro|kyverno|olm|operators|velero)$/;

export const isSystemNamespace = (name: string) => SYSTEM_NAMESPACE.test(name);

export async function namespaceOwners(
  services: FormServices,
  namespace: string,
  cluster?: string,
): Promise<string[]> {
  if (!namespace) return [];
  const { teamOf } = await services.tenantLookup.read();
  const { components } = services.workloads;
  const places = namespaceRefs(services, namespace, cluster);
  // The Namespace's name implies an owner only if no cluster annotates one.
  const stated = places.flatMap(
    it => components.inheritanceOf(it).traits.owner ?? [],
  );
  return sortedSet(
    stated.length > 0 ? stated : places.flatMap(it => teamOf(it).tenant ?? []),
  );
}

/** Gives a cluster whose Namespaces have not been listed yet, so that the owner is unknown. */
export function unlistedCluster(
  services: FormServices,
  namespace: string,
  cluster: string | undefined,
) {
  return namespaceRefs(services, namespace, cluster).find(it => {
    const source = services.workloads.namespaceSourceOf(it);
    return source?.state === 'stale' && !source.listed;
  })?.cluster;
}

/** A form that names no cluster may deliver to any. */
export function namespaceRefs(
  services: FormServices,
  namespace: string,
  only: string | undefined,
) {
  return (namespace ? services.mirror.clusters() : [])
    .filter(({ name }) => (only ?? name) === name)
    .map(({ name }) => ({ cluster: name, namespace, kind: '', name: '' }));
}
