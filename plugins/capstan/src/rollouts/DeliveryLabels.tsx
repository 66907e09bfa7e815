import type { Delivery } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  RiCheckLine,
  RiPauseCircleLine,
  RiPulseLine,
  RiQuestionLine,
  RiRefreshLine,
} from '@remixicon/react';
import { type Status, StatusLabel } from '../shared/StatusLabel';

const SYNC_STATUS: Record<NonNullable<Delivery['sync']>, Status> = {
  syncing: { tone: 'info', icon: RiRefreshLine, label: 'Syncing' },
  synced: { tone: 'neutral', icon: RiCheckLine, label: 'Synced' },
  'out-of-sync': { tone: 'warning', label: 'Out of sync' },
  unknown: { tone: 'neutral', icon: RiQuestionLine, label: 'Sync unknown' },
};

export function SyncLabel({ sync }: Pick<Delivery, 'sync'>) {
  return sync ? (
    <StatusLabel {...(SYNC_STATUS[sync] ?? SYNC_STATUS.unknown)} />
  ) : null;
}

/** Only trouble has colour, so as not to compete with the placement's own health. */
export function DeliveryHealth({
  health,
  phase,
}: Pick<Delivery, 'health' | 'phase'>) {
  const word = health.replace(/^./, it => it.toLocaleUpperCase('en-US'));
  const label = phase ?? (health === 'unknown' ? 'Health unknown' : word);
  if (health === 'degraded') return <StatusLabel tone="danger" label={label} />;
  const icon = health === 'paused' ? RiPauseCircleLine : RiPulseLine;
  return <StatusLabel tone="neutral" icon={icon} label={label} />;
}

/** The link that keeps changes from arriving, a failing one first. */
export const heldUpLink = ({ chain = [] }: Delivery) =>
  chain.find(it => it.health === 'degraded') ??
  chain.find(it => it.health === 'paused');

export function ChainTrouble(delivery: Delivery) {
  const link = heldUpLink(delivery);
  if (!link) return null;
  return link.health === 'degraded' ? (
    <StatusLabel tone="danger" label={`${link.kind} failing`} />
  ) : (
    <StatusLabel tone="warning" label={`${link.kind} suspended`} />
  );
}

/** A delivery's state for a list, with one mark for each trouble. */
export function DeliverySummary(delivery: Delivery) {
  const { sync, health, error } = delivery;
  if (!sync && health === 'degraded')
    return (
      <span title={error?.message}>
        <DeliveryHealth {...delivery} />
      </span>
    );
  return (
    <>
      {sync ? <SyncLabel sync={sync} /> : <DeliveryHealth {...delivery} />}
      {error && (
        <span title={error.message}>
          <StatusLabel tone="danger" label="Error" />
        </span>
      )}
      <ChainTrouble {...delivery} />
    </>
  );
}
