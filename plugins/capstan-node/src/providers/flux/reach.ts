import type {
  AffectedObject,
  ClusterObject,
  ObjectReader,
} from '../../extensions/providerApi';
import { destinationOf, type Hub } from './hubs';
import { parseInventoryId, type InventoryEntry } from './inventory';
import { DELIVERER_KINDS } from './kinds';
import type { Deliverer } from './model';

export const MAX_REACH = 20_000;

/** These make Kustomizations or Applications, or apply anything, and Capstan does not follow them. */
const OTHER_PARENTS = [
  'ResourceSet.fluxcd.controlplane.io',
  'FluxInstance.fluxcd.controlplane.io',
  'Application.argoproj.io',
  'ApplicationSet.argoproj.io',
];

export const delivererKindOf = ({ group, kind }: InventoryEntry) =>
  Object.values(DELIVERER_KINDS).find(
    it => it.group === group && it.kind === kind,
  );

const unknown = (problem: string) => ({
  unknown: `It, or something that it applies, ${problem}.`,
});

/**
 * All that an object applies, and all that the Kustomizations and HelmReleases among those
 * apply in turn. A reason for not knowing names none of them, as they may be another team's.
 */
export function reachOf(
  root: ClusterObject<Deliverer>,
  objects: Pick<ObjectReader, 'get'>,
  hubs: Hub[],
): AffectedObject[] | { unknown: string } {
  const reached: AffectedObject[] = [];
  const keyOf = ({ cluster, object }: ClusterObject<Deliverer>) =>
    [cluster, object.kind, object.namespace, object.name].join(' ');
  // A Map's loop visits what is added meanwhile, and each key once: Flux can apply itself.
  const deliverers = new Map([[keyOf(root), root]]);
  for (const deliverer of deliverers.values()) {
    const { inventory } = deliverer.object;
    if (!inventory) return unknown('keeps no inventory');
    const cluster = destinationOf(deliverer, hubs);
    if (!cluster)
      return unknown(
        'deploys to a cluster that is not paired in capstan.rollouts.flux.hubs',
      );
    if (reached.length + inventory.length > MAX_REACH)
      return unknown(`holds more than ${MAX_REACH} objects`);

    for (const id of inventory) {
      const entry = parseInventoryId(id);
      if (!entry) return unknown('has an inventory that cannot be read');
      if (OTHER_PARENTS.includes(`${entry.kind}.${entry.group}`))
        return unknown('delivers through another tool');
      reached.push({ ...entry, cluster });
      const kind = delivererKindOf(entry);
      if (!kind) continue;
      const object = objects.get(kind, { ...entry, cluster });
      if (!object) return unknown('lists a Flux object that is not found');
      deliverers.set(keyOf({ cluster, object }), { cluster, object });
    }
  }
  return reached;
}
