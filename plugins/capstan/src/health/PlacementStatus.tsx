import type {
  Health,
  Placement,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  RiAlertLine,
  RiArchiveLine,
  RiCheckboxCircleLine,
  RiPauseCircleLine,
  RiQuestionLine,
  RiRefreshLine,
} from '@remixicon/react';
import { type Status, StatusLabel } from '../shared/StatusLabel';
import { describeSource } from '../sources/sourceStatus';

export const HEALTH_STATUS: Record<Health, Required<Status>> = {
  healthy: { tone: 'success', icon: RiCheckboxCircleLine, label: 'Healthy' },
  progressing: { tone: 'info', icon: RiRefreshLine, label: 'Progressing' },
  paused: { tone: 'warning', icon: RiPauseCircleLine, label: 'Paused' },
  degraded: { tone: 'danger', icon: RiAlertLine, label: 'Degraded' },
  unknown: { tone: 'neutral', icon: RiQuestionLine, label: 'Unknown' },
};

type Subject = Pick<Placement, 'health' | 'stale' | 'held'> & {
  observed?: boolean;
  rollout?: { strategy: string; phase?: string };
};

function statusOf({ health, rollout }: Subject): Status | undefined {
  if (!health) return undefined;
  const status = HEALTH_STATUS[health] ?? HEALTH_STATUS.unknown;
  // A phase that the provider cannot map to a health is shown by its name.
  return status === HEALTH_STATUS.unknown && rollout?.phase
    ? { ...status, label: rollout.phase }
    : status;
}

/** A placement's health, which is never shown as present fact once it is stale. */
export function PlacementStatus({ placement }: { placement: Subject }) {
  if (placement.observed === false) {
    const label = placement.held ? 'Missing' : 'Last known';
    return <StatusLabel tone="warning" icon={RiArchiveLine} label={label} />;
  }
  const health = statusOf(placement);
  if (!placement.stale) return health ? <StatusLabel {...health} /> : null;
  return (
    <>
      {health && (
        <StatusLabel
          tone="neutral"
          icon={health.icon}
          label={`Was ${health.label.toLocaleLowerCase('en-US')}`}
        />
      )}
      <StatusLabel {...describeSource('stale')} />
    </>
  );
}
