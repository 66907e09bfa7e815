import type {
  ClusterObject,
  ObjectReader,
  SyncHistory,
} from '../../extensions/providerApi';
import { sourcesOf } from './chain';
import { findDeliverer } from './findDeliverer';
import type { Hub } from './hubs';
import { helmReleaseKind } from './kinds';
import { kustomizationSyncs } from './kustomizationSyncs';
import type { Deliverer } from './model';
import { releaseSyncs } from './releaseSyncs';

/** What a Kustomization or HelmRelease has applied, and when. */
export function syncsOf(
  held: ClusterObject<Deliverer>,
  objects: Pick<ObjectReader, 'get'>,
  hubs: Hub[],
): SyncHistory {
  const { cluster, object } = held;
  const links = sourcesOf(held, objects);
  if (object.kind === 'Kustomization') return kustomizationSyncs(object, links);
  const child = { ...object, cluster, group: helmReleaseKind.group };
  const parent = findDeliverer(child, objects, hubs);
  const parentSyncs =
    parent?.object.kind === 'Kustomization'
      ? syncsOf(parent, objects, hubs).syncs
      : [];
  return releaseSyncs(object, links, parentSyncs);
}
