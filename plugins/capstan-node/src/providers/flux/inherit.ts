import type {
  InheritedMetadata,
  ObjectReader,
  ProviderWorkload,
} from '../../extensions/providerApi';
import { hasCatchAllName } from './catchAll';
import { findDeliverer, findUnsettledRelease, marksOf } from './findDeliverer';
import type { Hub } from './hubs';

/**
 * An upgrade lists a new workload only when it ends, minutes after adoption has named it.
 * Until then it is grouped with the release, and inherits nothing.
 */
function whileUpgrading(
  workload: ProviderWorkload,
  objects: Pick<ObjectReader, 'get'>,
  hubs: Hub[],
): InheritedMetadata | undefined {
  const found = findUnsettledRelease(workload, objects, hubs);
  if (!found?.object.releasing) return undefined;
  const { kind, namespace, name, generatedRelease } = found.object;
  return {
    object: { cluster: found.cluster, namespace, kind, name },
    annotations: {},
    labels: {},
    isTentative: true,
    generatedRelease,
  };
}

/** What a workload takes from its own HelmRelease or Kustomization. No source is read. */
export function inherit(
  workload: ProviderWorkload,
  objects: Pick<ObjectReader, 'get'>,
  hubs: Hub[],
): InheritedMetadata | undefined {
  const found = findDeliverer(workload, objects, hubs);
  if (!found) return whileUpgrading(workload, objects, hubs);
  const { cluster, object, isListed } = found;
  const { kind, namespace, name, annotations, labels } = object;
  // Until it has an inventory, nothing tells whether it is a catch-all.
  if (kind === 'Kustomization' && !isListed) return undefined;
  // The last read is the one that the catalog remembers through an outage.
  objects.get(found.kind, { cluster, namespace, name });
  const inherited = {
    object: { cluster, namespace, kind, name },
    annotations,
    labels,
    isTentative: !isListed,
  };
  if (kind === 'HelmRelease')
    return { ...inherited, generatedRelease: object.generatedRelease };
  if (!object.spansServices && !hasCatchAllName(name, workload.cluster))
    return inherited;
  // Its labels say who runs the Kustomization, and not who owns all that it applies.
  const isBeside =
    cluster === workload.cluster && namespace === workload.namespace;
  return { ...inherited, labels: isBeside ? labels : {}, isCatchAll: true };
}

/** Labels alone decide it, so that an outage changes no link. */
export function markOf(labels: Record<string, string>): string | undefined {
  const [mark] = marksOf({ labels });
  if (!mark) return undefined;
  const { kind, namespace, name } = mark;
  return kind.kind === 'Kustomization' && hasCatchAllName(name)
    ? undefined
    : `${kind.kind} ${namespace}/${name}`;
}
