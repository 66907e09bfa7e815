import { Link } from '@backstage/ui';
import { reads } from '../api/reads';
import { LiveCard } from '../live/frames';
import { useLiveData } from '../live/useLiveData';
import { useEntityPath, useEntityRef } from '../shared/entities';
import { Verdict } from './Counts';
import { GapAlerts } from './GapAlerts';
import styles from './Policy.module.css';
import { ResultRow } from './ResultRow';

/** The status and the most severe failures, on the entity's overview. */
export function PolicyCard() {
  const live = useLiveData(reads.policySummary(useEntityRef()));
  const link = <Link href={`${useEntityPath()}/policy`}>See results</Link>;
  if (live.failure?.switchedOff) return null;
  return (
    <LiveCard title="Policy" link={link} live={live} subject="policy results">
      {data => (
        <>
          <GapAlerts gaps={data.gaps} />
          <Verdict {...data} />
          {data.worst.length > 0 && (
            <ul className={styles.rows} aria-label="Most severe failures">
              {data.worst.map(row => (
                <ResultRow key={row.id} row={row} brief />
              ))}
            </ul>
          )}
        </>
      )}
    </LiveCard>
  );
}
