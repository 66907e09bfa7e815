import { useEntity, useEntityRefLink } from '@backstage/plugin-catalog-react';
import { Flex, Link } from '@backstage/ui';
import type {
  DeploymentsResponse,
  Placement,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { LiveContent } from '../live/LiveContent';
import { LiveIndicator } from '../live/LiveIndicator';
import { ProgressSummary } from '../rollouts/ProgressSummary';
import { EntityHolds } from '../removal/EntityHolds';
import { Note } from '../shared/Note';
import { kindLabel, refKey } from '../shared/objectRefs';
import { Panel } from '../shared/Panel';
import { SourceAlerts } from '../sources/SourceAlerts';
import styles from './DeploymentsCard.module.css';
import { groupByEnvironment } from './groupByEnvironment';
import { GuestMark } from './GuestMark';
import { NoPlacements } from './NoPlacements';
import { PlacementStatus } from './PlacementStatus';
import { RunningImages } from './RunningImages';
import { useDeployments } from '../live/useDeployments';

const ROWS_SHOWN = 6;

/** One line for each workload, on the entity's overview. */
export function DeploymentsCard() {
  const live = useDeployments();
  const linkTo = useEntityRefLink();
  const tab = `${linkTo(useEntity().entity)}/deployments`;
  return (
    <Panel
      large
      title="Deployments"
      aside={
        <Flex align="center" gap="3">
          {live.link === 'interrupted' && <LiveIndicator live={live} />}
          <Link href={tab}>See details</Link>
        </Flex>
      }
    >
      <LiveContent live={live} subject="deployments">
        {data => (
          <>
            <EntityHolds />
            <SourceAlerts sources={data.sources} />
            <Rows {...data} />
          </>
        )}
      </LiveContent>
    </Panel>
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
        rollout={rollout && { ...rollout, step }}
      />
      <div>
        <RunningImages {...placement} />
      </div>
      {placement.guest && (
        <div className={styles.wide}>
          <GuestMark guest={placement.guest} />
        </div>
      )}
    </li>
  );
}
