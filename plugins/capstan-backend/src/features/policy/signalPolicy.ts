import {
  entityChannel,
  HEARTBEAT_INTERVAL_MS,
  POLICY_CHANNEL,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { OwnershipIndex } from '../../ownership/OwnershipIndex';
import type { SignalPublisher } from '../../subscriptions/SignalPublisher';
import type { Subscriptions } from '../../subscriptions/Subscriptions';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';
import type { FiledResults } from './FiledResults';
import type { PolicyOverview } from './PolicyOverview';

/**
 * Signals changes of results. A scan that only renews their times is no news:
 * pages pick those up when they next poll. Returns the function that stops it.
 */
export function signalPolicy(parts: {
  publisher: SignalPublisher;
  subscriptions: Subscriptions;
  workloads: WorkloadIndex;
  fleetPolicy: PolicyOverview;
  results: FiledResults;
  ownership: OwnershipIndex;
}): () => void {
  const { publisher, subscriptions, fleetPolicy, ownership } = parts;
  const announceFleet = () => {
    if (fleetPolicy.hasReaders)
      publisher.announce(POLICY_CHANNEL, 'policy.updated');
  };

  parts.results.onChange(({ changes, sweep }) => {
    const news = changes.filter(({ isNews }) => isNews);
    const refs =
      sweep === 'news'
        ? subscriptions.entityRefs()
        : news.flatMap(({ home }) =>
            home ? [...subscriptions.concernedBy(home)] : [],
          );
    for (const ref of new Set(refs))
      publisher.announce(entityChannel(ref), 'policy.updated');
    if (news.length > 0 || (sweep && sweep !== 'times')) announceFleet();
  });
  parts.workloads.onChange(({ declarations }) => {
    if (declarations) announceFleet();
  });
  ownership.onChange(announceFleet);
  // The catalog sends no word of its changes. A failure shows when the fleet is next read.
  const timer = setInterval(() => {
    if (fleetPolicy.hasReaders) ownership.refresh().catch(() => {});
  }, HEARTBEAT_INTERVAL_MS);
  return () => clearInterval(timer);
}
