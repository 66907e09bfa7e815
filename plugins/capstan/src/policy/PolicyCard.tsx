import { stringifyEntityRef } from '@backstage/catalog-model';
import { useEntity, useEntityRefLink } from '@backstage/plugin-catalog-react';
import { Flex, Link } from '@backstage/ui';
import { reads } from '../api/reads';
import { LiveContent } from '../live/LiveContent';
import { LiveIndicator } from '../live/LiveIndicator';
import { useLiveData } from '../live/useLiveData';
import { Panel } from '../shared/Panel';
import { Verdict } from './Counts';
import { GapAlerts } from './GapAlerts';
import styles from './Policy.module.css';
import { ResultRow } from './ResultRow';

/** The status and the most severe failures, on the entity's overview. */
export function PolicyCard() {
  const { entity } = useEntity();
  const entityRef = stringifyEntityRef(entity);
  const live = useLiveData(reads.policySummary(entityRef));
  const linkTo = useEntityRefLink();
  if (live.failure?.switchedOff) return null;
  return (
    <Panel
      large
      title="Policy"
      aside={
        <Flex align="center" gap="3">
          {live.link === 'interrupted' && <LiveIndicator live={live} />}
          <Link href={`${linkTo(entity)}/policy`}>See results</Link>
        </Flex>
      }
    >
      <LiveContent live={live} subject="policy results">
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
      </LiveContent>
    </Panel>
  );
}
