import type { Gap } from '@capstan-gitops/backstage-plugin-capstan-common';
import { GapAlert } from '../sources/GapAlert';
import { STATUSES } from './words';

const ALERTS = [
  {
    type: 'unavailable',
    status: 'unavailable',
    title: 'Some results are unavailable. Those shown are the last known',
  },
  { type: 'truncated', status: 'unknown', title: 'Some failures are unknown' },
  {
    type: 'not-evaluated',
    status: 'not-evaluated',
    title: 'Some policies were not evaluated',
  },
] as const;

/** Says why results may be old or missing, with one alert for each type of gap. */
export function GapAlerts({ gaps }: { gaps: Gap[] }) {
  return (
    <>
      {ALERTS.map(({ type, status, title }) => {
        const { icon: Icon } = STATUSES[status];
        return (
          <GapAlert
            key={type}
            status={status === 'unknown' ? 'info' : 'warning'}
            icon={<Icon aria-hidden />}
            title={title}
            gaps={gaps.filter(gap => gap.type === type)}
            shown={3}
          />
        );
      })}
    </>
  );
}
