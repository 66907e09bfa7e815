import {
  entityChannel,
  HEARTBEAT_INTERVAL_MS,
  ROLLOUTS_CHANNEL,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Roster } from '../roster/Roster';
import type { Announcer } from '../signals/Announcer';
import type { Audience } from '../signals/Audience';
import type { Fleet } from '../workloads/Fleet';
import type { Environments } from './lists/Environments';
import type { Details } from './status/Details';

/** Signals changes of placements' details and of the Environments list. Returns the function that stops it. */
export function signalRollouts(parts: {
  announcer: Announcer;
  audience: Audience;
  details: Details;
  environments: Environments;
  fleet: Fleet;
  mirror: MirrorService;
  roster: Roster;
  /** Whether pages send a Rollout's version back, and so must have the latest. */
  needsVersions: boolean;
}): () => void {
  const { announcer, audience, environments, roster } = parts;
  const announceEntities = (objects: ObjectRef[]) => {
    const refs = objects.flatMap(object => [...audience.concernedBy(object)]);
    for (const ref of new Set(refs))
      announcer.announce(entityChannel(ref), 'rollout.updated');
  };
  const announceList = () => {
    if (environments.hasReaders)
      announcer.announce(ROLLOUTS_CHANNEL, 'rollout.updated');
  };

  parts.details.onChange(({ objects, showsInList }) => {
    announceEntities(objects);
    if (showsInList) announceList();
  });
  parts.fleet.onChange(({ objects, newVersions }) => {
    if (parts.needsVersions) announceEntities(newVersions);
    if (objects.some(({ kind }) => kind !== 'Service')) announceList();
  });
  roster.onChange(announceList);
  const unsubscribe = parts.mirror.onSourcesChange(announceList);
  // The catalog sends no word of its changes. A failure shows when the list is next read.
  const timer = setInterval(() => {
    if (environments.hasReaders) roster.refresh().catch(() => {});
  }, HEARTBEAT_INTERVAL_MS);

  return () => {
    clearInterval(timer);
    unsubscribe();
  };
}
