import type { Gap } from '@capstan-gitops/backstage-plugin-capstan-common';
import { LiveContent } from '../live/LiveContent';
import type { LiveData } from '../live/useLiveData';
import { GapAlert } from '../sources/GapAlert';
import { STATUSES } from './words';

const TITLES = [
  [
    'unavailable',
    'Some results are unavailable. Those shown are the last known',
  ],
  ['truncated', 'Some failures are unknown'],
  ['not-evaluated', 'Some policies were not evaluated'],
] as const;

/** Says why results may be old or missing, with one alert for each type of gap. */
export function GapAlerts({ gaps }: { gaps: Gap[] }) {
  return TITLES.map(([type, title]) => {
    const { icon: Icon } = STATUSES[type === 'truncated' ? 'unknown' : type];
    return (
      <GapAlert
        key={type}
        status={type === 'truncated' ? 'info' : 'warning'}
        icon={<Icon aria-hidden />}
        title={title}
        gaps={gaps.filter(gap => gap.type === type)}
        shown={3}
      />
    );
  });
}

/** Says that a read failed. Place it above the counts, which may then be out of date. */
export function LoadFailure<T>({ live }: { live: LiveData<T> }) {
  if (!live.failure) return null;
  return (
    <LiveContent live={live} subject="policy results">
      {() => null}
    </LiveContent>
  );
}
