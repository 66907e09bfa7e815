import { Alert } from '@backstage/ui';
import type { PolicyGap } from '@capstan-gitops/backstage-plugin-capstan-common';
import { Reasons } from '../shared/Reasons';
import { Moment } from '../shared/Time';
import styles from './Policy.module.css';
import { STATUSES } from './words';

const GAPS_SHOWN = 3;

/** Says why results may be old or missing, with one alert for each type of gap. */
export function GapAlerts({ gaps }: { gaps: PolicyGap[] }) {
  return (
    <>
      <GapAlert
        status="unavailable"
        title="Some results are unavailable. Those shown are the last known"
        gaps={gaps.filter(gap => gap.type === 'unavailable')}
      />
      <GapAlert
        status="unknown"
        title="Some failures are unknown"
        gaps={gaps.filter(gap => gap.type === 'truncated')}
      />
      <GapAlert
        status="not-evaluated"
        title="Some policies were not evaluated"
        gaps={gaps.filter(gap => gap.type === 'not-evaluated')}
      />
    </>
  );
}

function GapAlert(props: {
  status: 'unavailable' | 'unknown' | 'not-evaluated';
  title: string;
  gaps: PolicyGap[];
}) {
  if (props.gaps.length === 0) return null;
  const { icon: Icon } = STATUSES[props.status];
  const lines = props.gaps.map(({ cluster, reason, since }) => (
    <div key={`${cluster} ${reason}`}>
      <b>{cluster}</b>
      {since && (
        <>
          , since <Moment time={since} />
        </>
      )}
      : {reason}
    </div>
  ));
  return (
    <Alert
      role="status"
      status={props.status === 'unknown' ? 'info' : 'warning'}
      className={styles.wraps}
      icon={<Icon aria-hidden />}
      title={props.title}
      description={<Reasons lines={lines} shown={GAPS_SHOWN} />}
    />
  );
}
