import {
  entityChannel,
  HEARTBEAT_INTERVAL_MS,
  ROLLOUTS_CHANNEL,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { OwnershipIndex } from '../../ownership/OwnershipIndex';
import type { SignalPublisher } from '../../subscriptions/SignalPublisher';
import type { Subscriptions } from '../../subscriptions/Subscriptions';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';
import type { Environments } from './lists/Environments';
import type { Details } from './status/Details';

/** Signals changes of placements' details and of the Environments list. Returns the function that stops it. */
export function signalRollouts(parts: {
  publisher: SignalPublisher;
  subscriptions: Subscriptions;
  details: Details;
  environments: Environments;
  workloads: WorkloadIndex;
  mirror: MirrorService;
  ownership: OwnershipIndex;
  /** Whether pages send a Rollout's version back, and so must have the latest. */
  needsVersions: boolean;
}): () => void {
  const { publisher, subscriptions, environments, ownership } = parts;
  const announceEntities = (objects: ObjectRef[]) => {
    const refs = objects.flatMap(object => [
      ...subscriptions.concernedBy(object),
    ]);
    for (const ref of new Set(refs))
      publisher.announce(entityChannel(ref), 'rollout.updated');
  };
  const announceList = () => {
    if (environments.hasReaders)
      publisher.announce(ROLLOUTS_CHANNEL, 'rollout.updated');
  };

  parts.details.onChange(({ objects, showsInList }) => {
    announceEntities(objects);
    if (showsInList) announceList();
  });
  parts.workloads.onChange(({ objects, newVersions }) => {
    if (parts.needsVersions) announceEntities(newVersions);
    if (objects.some(({ kind }) => kind !== 'Service')) announceList();
  });
  ownership.onChange(announceList);
  const unsubscribe = parts.mirror.onSourcesChange(announceList);
  // The catalog sends no word of its changes. A failure shows when the list is next read.
  const timer = setInterval(() => {
    if (environments.hasReaders) ownership.refresh().catch(() => {});
  }, HEARTBEAT_INTERVAL_MS);

  return () => {
    clearInterval(timer);
    unsubscribe();
  };
}
