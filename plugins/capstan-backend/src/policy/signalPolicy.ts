import {
  entityChannel,
  HEARTBEAT_INTERVAL_MS,
  POLICY_CHANNEL,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Roster } from '../roster/Roster';
import type { Announcer } from '../signals/Announcer';
import type { Audience } from '../signals/Audience';
import type { Fleet } from '../workloads/Fleet';
import type { FiledResults } from './FiledResults';
import type { FleetPolicy } from './FleetPolicy';

/**
 * Signals changes of results. A scan that only renews their times is no news:
 * pages pick those up when they next poll. Returns the function that stops it.
 */
export function signalPolicy(parts: {
  announcer: Announcer;
  audience: Audience;
  fleet: Fleet;
  fleetPolicy: FleetPolicy;
  results: FiledResults;
  roster: Roster;
}): () => void {
  const { announcer, audience, fleetPolicy, roster } = parts;
  const announceFleet = () => {
    if (fleetPolicy.hasReaders)
      announcer.announce(POLICY_CHANNEL, 'policy.updated');
  };

  parts.results.onChange(({ changes, sweep }) => {
    const news = changes.filter(({ isNews }) => isNews);
    const refs =
      sweep === 'news'
        ? audience.entityRefs()
        : news.flatMap(({ home }) =>
            home ? [...audience.concernedBy(home)] : [],
          );
    for (const ref of new Set(refs))
      announcer.announce(entityChannel(ref), 'policy.updated');
    if (news.length > 0 || (sweep && sweep !== 'times')) announceFleet();
  });
  parts.fleet.onChange(({ declarations }) => {
    if (declarations) announceFleet();
  });
  roster.onChange(announceFleet);
  // The catalog sends no word of its changes. A failure shows when the fleet is next read.
  const timer = setInterval(() => {
    if (fleetPolicy.hasReaders) roster.refresh().catch(() => {});
  }, HEARTBEAT_INTERVAL_MS);
  return () => clearInterval(timer);
}
