import {
  CLUSTERS_CHANNEL,
  entityChannel,
  HEARTBEAT_CHANNEL,
  HEARTBEAT_INTERVAL_MS,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Fleet } from '../workloads/Fleet';
import type { Announcer } from './Announcer';
import type { Audience } from './Audience';

/** Turns changes of workloads and sources into signals. Returns the function that stops it. */
export function signalChanges(
  mirror: MirrorService,
  fleet: Fleet,
  audience: Audience,
  announcer: Announcer,
): () => void {
  const announceEntities = (refs: Iterable<string>) => {
    for (const ref of refs)
      announcer.announce(entityChannel(ref), 'rollout.updated');
  };
  const announceClusters = () =>
    announcer.announce(CLUSTERS_CHANNEL, 'clusters.updated');
  // Some problems reach a page through the catalog, a moment after the change.
  let echoes = { next: new Set<string>(), due: new Set<string>() };

  fleet.onChange(({ objects, entityRefs, declarations }) => {
    // Workloads that ask for one name may show on several entities.
    const reclaimed = [...entityRefs]
      .flatMap(ref => [
        ref,
        ...fleet.index
          .claimsOn(ref)
          .flatMap(claim => [...audience.concernedBy(claim.object)]),
      ])
      .filter(ref => audience.has(ref));
    const concerned = objects.flatMap(object => [
      ...audience.concernedBy(
        object,
        fleet.workload(object)?.declaration.labels,
      ),
    ]);
    announceEntities(new Set([...reclaimed, ...concerned]));
    for (const ref of reclaimed) echoes.next.add(ref);
    if (declarations) announceClusters();
  });
  const unsubscribe = mirror.onSourcesChange(() => {
    announceEntities(audience.entityRefs());
    announceClusters();
  });
  const heartbeat = setInterval(() => {
    audience.expire();
    announcer.announce(HEARTBEAT_CHANNEL, 'heartbeat');
    announceEntities(echoes.due);
    echoes = { next: new Set(), due: echoes.next };
  }, HEARTBEAT_INTERVAL_MS);

  return () => {
    clearInterval(heartbeat);
    unsubscribe();
    announcer.stop();
  };
}
