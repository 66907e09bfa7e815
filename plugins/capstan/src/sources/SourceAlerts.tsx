import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import { Notice } from '../shared/controls';
import { Reasons } from '../shared/Reasons';
import { Moment } from '../shared/Time';
import { listSome } from '../shared/words';
import { findOutages, type Outage } from './outages';
import styles from './SourceAlerts.module.css';
import { describeSource } from './sourceStatus';

const CAUSES_SHOWN = 2;
const SOURCES_NAMED = 6;

/** Says which clusters are not current, since when and why. */
export function SourceAlerts({ sources }: { sources: SourceState[] }) {
  return findOutages(sources).map(outage => (
    <OutageAlert key={`${outage.cluster}/${outage.status}`} {...outage} />
  ));
}

function OutageAlert({ cluster, status, since, causes }: Outage) {
  const { icon: Icon } = describeSource(status);
  const icon = <Icon aria-hidden />;
  if (status === 'connecting') {
    const title = `Reading cluster ${cluster} for the first time`;
    return <Notice status="info" icon={icon} title={title} />;
  }

  const forbidden = status === 'forbidden';
  const lines = causes.map(({ reason, sources }) => (
    <div key={reason}>
      {sources.length > 0 && <b>{listSome(sources, SOURCES_NAMED)}: </b>}
      {reason}
    </div>
  ));

  const fault = forbidden ? 'has refused access' : 'has been stale';
  return (
    <Notice
      status={forbidden ? 'danger' : 'warning'}
      className={styles.alert}
      icon={icon}
      title={
        <>
          Cluster {cluster} {fault} since <Moment time={since} />
        </>
      }
    >
      <Reasons lines={lines} shown={CAUSES_SHOWN} />
    </Notice>
  );
}
