import { useEntity } from '@backstage/plugin-catalog-react';
import { Link } from '@backstage/ui';
import type {
  DeploymentsResponse,
  Placement,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiAlertLine } from '@remixicon/react';
import { reads } from '../api/reads';
import { FirstCause } from '../diagnosis/FirstCause';
import { hasInfrastructure } from '../entityFilters';
import { PlacementStatus } from '../health/PlacementStatus';
import { Troubles } from '../infrastructure/Troubles';
import { LiveCard } from '../live/frames';
import { useLiveData } from '../live/useLiveData';
import { EntityHolds } from '../removal/HoldAlert';
import { ProgressSummary } from '../rollouts/ProgressSummary';
import { Callout } from '../shared/Callout';
import { useEntityPath, useEntityRef } from '../shared/entities';
import { Note } from '../shared/Note';
import { kindLabel, refKey } from '../shared/objectRefs';
import { SourceAlerts } from '../sources/SourceAlerts';
import styles from './DeploymentsCard.module.css';
import { groupByEnvironment } from './groupByEnvironment';
import { GuestMark } from './GuestMark';
import { NoPlacements } from './NoPlacements';
import { RunningImages } from './RunningImages';

const ROWS_SHOWN = 6;

/** One line for each workload, on the entity's overview. */
export function DeploymentsCard() {
  const live = useLiveData(reads.deployments(useEntityRef()));
  const link = <Link href={`${useEntityPath()}/deployments`}>See details</Link>;
  // The Infrastructure card says this, on an entity that has one.
  const showsTroubles = !hasInfrastructure(useEntity().entity);
  return (
    <LiveCard title="Deployments" link={link} live={live} subject="deployments">
      {data => (
        <>
          {showsTroubles && <Troubles troubles={data.infrastructure ?? []} />}
          <EntityHolds />
          <SourceAlerts sources={data.sources} />
          <Rows {...data} />
        </>
      )}
    </LiveCard>
  );
}

function Rows({ environments, placements, sources }: DeploymentsResponse) {
  if (placements.length === 0) return <NoPlacements sources={sources} />;
  const running = placements.filter(it => it.health || !it.observed);
  const rows = groupByEnvironment(
    environments,
    running.length > 0 ? running : placements,
  ).flatMap(group => group.placements);
  // Trouble is never among the rows that are left out.
  const shown = rows.filter(
    ({ health }, index) => index < ROWS_SHOWN || health === 'degraded',
  );
  return (
    <div>
      <ul className={styles.rows}>
        {shown.map(row => (
          <Row key={refKey(row)} placement={row} />
        ))}
      </ul>
      {shown.length < rows.length && (
        <Note>And {rows.length - shown.length} more</Note>
      )}
    </div>
  );
}

function Row({ placement }: { placement: Placement }) {
  const { environment, cluster, name, rollout } = placement;
  const diagnosis = placement.diagnoses?.[0];
  const step =
    rollout?.stepIndex !== undefined
      ? { index: rollout.stepIndex, count: rollout.steps.length }
      : undefined;
  return (
    <li className={styles.row}>
      <div>
        <div className={styles.environment}>{environment || cluster}</div>
        <Note title={`${kindLabel(placement)} in ${cluster}`}>{name}</Note>
      </div>
      <div>
        <PlacementStatus placement={placement} />
      </div>
      <ProgressSummary
        {...placement}
        diagnosis={diagnosis}
        rollout={rollout && { ...rollout, step }}
      />
      <div>
        <RunningImages {...placement} />
      </div>
      {diagnosis && (
        <div className={styles.wide}>
          <Callout
            tone={placement.stale ? 'neutral' : 'danger'}
            icon={RiAlertLine}
          >
            <FirstCause
              {...placement}
              diagnosis={diagnosis}
              version={placement.change?.current}
            />
          </Callout>
        </div>
      )}
      {placement.guest && (
        <div className={styles.wide}>
          <GuestMark guest={placement.guest} />
        </div>
      )}
    </li>
  );
}
