import type { Entity } from '@backstage/catalog-model';
import {
  getOrCreate,
  objectKey,
  ownerOf,
  parseOwner,
  recordedObjects,
  type NameRecord,
  type RecordedPlacement,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import type { CatalogView } from '../writer/CatalogView';

const defaultOwnerOf = (it: RecordedPlacement, settings: WorkloadSettings) =>
  it.linkedBy === 'terasky'
    ? settings.terasky.defaultOwner
    : (settings.defaultOwner ?? parseOwner(it.namespace).value);

/**
 * The names that workloads have today. The writer keeps them in its database,
 * which no API shows, so they are rebuilt from the entities' placements and instances.
 */
export async function nameRecordsOf(
  held: Map<string, Entity>,
  view: CatalogView,
  settings: WorkloadSettings,
): Promise<Map<string, NameRecord>> {
  const records = new Map<string, NameRecord>();
  const recordOf = (ref: string) =>
    getOrCreate(records, ref, (): NameRecord => ({}));
  for (const [ref, entity] of held) {
    const owner = ownerOf(entity);
    for (const placement of recordedObjects(entity)) {
      const key = objectKey(placement);
      if (placement.requested)
        (recordOf(placement.requested).moved ??= {})[key] = ref;
      if (placement.guest || placement.partner) continue;
      const record = recordOf(ref);
      // The strongest evidence, so that what the catalog lists is not judged again.
      (record.seats ??= {})[key] = 'namespace';
      // A default owner is no team. The writer finds any that there is from the seats.
      if (owner !== defaultOwnerOf(placement, settings)) record.owner = owner;
    }
  }
  // A stored name is also the catalog's answer about it.
  for (const [ref, { registered }] of await view.lookUp([...records.keys()]))
    recordOf(ref).registered = registered;
  return records;
}
