import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { listAt, stringAt, valueAt } from '../../extensions/providerApi';

/** `namespace` is empty for cluster scope, and `group` for the core group. */
export type InventoryEntry = Omit<Required<ObjectRef>, 'cluster'>;

/** Flux writes the colons in the names of roles and bindings as two underscores. */
const RBAC = 'rbac.authorization.k8s.io';

export function inventoryId(entry: InventoryEntry): string {
  const { namespace, group, kind } = entry;
  const name = group === RBAC ? entry.name.replaceAll(':', '__') : entry.name;
  return [namespace, name, group, kind].join('_');
}

/** Gives nothing for a malformed id. Only the name can hold an underscore. */
export function parseInventoryId(id: string): InventoryEntry | undefined {
  const [namespace, ...rest] = id.split('_');
  const kind = rest.pop();
  const group = rest.pop();
  const name = rest.join('_');
  if (!kind || group === undefined || !name) return undefined;
  return {
    namespace,
    name: group === RBAC ? name.replaceAll('__', ':') : name,
    group,
    kind,
  };
}

export const entriesIn = (inventory: string[] = []): InventoryEntry[] =>
  inventory.flatMap(id => parseInventoryId(id) ?? []);

export const isWorkloadKind = (kind: string) =>
  /^(Deployment|StatefulSet|DaemonSet|CronJob|Rollout)$/.test(kind);

/** Searches by halves, since each of an inventory's workloads asks at each change. */
export function isInInventory(
  sorted: string[] = [],
  entry: InventoryEntry,
): boolean {
  const id = inventoryId(entry);
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < id) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === id;
}

export function inventoryOf(raw: unknown): string[] | undefined {
  const inventory = valueAt(raw, 'status', 'inventory');
  if (!inventory) return undefined;
  return listAt(inventory, 'entries')
    .flatMap(entry => stringAt(entry, 'id') ?? [])
    .sort();
}
