import {
  CLUSTERS_CHANNEL,
  entityChannel,
  HEARTBEAT_CHANNEL,
  HEARTBEAT_INTERVAL_MS,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { WorkloadIndex } from '../workloads/WorkloadIndex';
import type { SignalPublisher } from './SignalPublisher';
import type { Subscriptions } from './Subscriptions';

/** Turns changes of workloads and sources into signals. Returns the function that stops it. */
export function signalChanges(
  mirror: MirrorService,
  workloads: WorkloadIndex,
  subscriptions: Subscriptions,
  publisher: SignalPublisher,
): () => void {
  const announceEntities = (refs: Iterable<string>) => {
    for (const ref of refs)
      publisher.announce(entityChannel(ref), 'rollout.updated');
  };
  const announceClusters = () =>
    publisher.announce(CLUSTERS_CHANNEL, 'clusters.updated');
  // Some problems reach a page through the catalog, a moment after the change.
  let echoes = { next: new Set<string>(), due: new Set<string>() };

  workloads.onChange(({ objects, entityRefs, declarations }) => {
    // Workloads that ask for one name may show on several entities.
    const reclaimed = [...entityRefs]
      .flatMap(ref => [
        ref,
        ...workloads.components
          .claimsOn(ref)
          .flatMap(claim => [...subscriptions.concernedBy(claim.object)]),
      ])
      .filter(ref => subscriptions.has(ref));
    const concerned = objects.flatMap(object => [
      ...subscriptions.concernedBy(
        object,
        workloads.workload(object)?.declaration.labels,
      ),
    ]);
    announceEntities(new Set([...reclaimed, ...concerned]));
    for (const ref of reclaimed) echoes.next.add(ref);
    if (declarations) announceClusters();
  });
  const unsubscribe = mirror.onSourcesChange(() => {
    announceEntities(subscriptions.entityRefs());
    announceClusters();
  });
  const heartbeat = setInterval(() => {
    subscriptions.expire();
    publisher.announce(HEARTBEAT_CHANNEL, 'heartbeat');
    announceEntities(echoes.due);
    echoes = { next: new Set(), due: echoes.next };
  }, HEARTBEAT_INTERVAL_MS);

  return () => {
    clearInterval(heartbeat);
    unsubscribe();
    publisher.stop();
  };
}
