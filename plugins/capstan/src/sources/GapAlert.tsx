import type { Gap } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { ReactElement } from 'react';
import { Notice } from '../shared/controls';
import { Reasons } from '../shared/Reasons';
import { Moment } from '../shared/Time';
import { listSome } from '../shared/words';
import styles from './GapAlert.module.css';

const CLUSTERS_NAMED = 4;

/** Says why an answer may be old or incomplete, with one line for the clusters that share a reason. */
export function GapAlert(props: {
  status: 'warning' | 'info';
  title: string;
  icon?: ReactElement;
  gaps: Gap[];
  /** How many lines show before the rest is folded away. */
  shown: number;
}) {
  if (props.gaps.length === 0) return null;
  const alike = Map.groupBy(props.gaps, gap => `${gap.since} ${gap.reason}`);
  const lines = [...alike].map(([key, gaps]) => {
    const [{ since, reason }] = gaps;
    const clusters = new Set(gaps.map(({ cluster }) => cluster));
    return (
      <div key={key}>
        <b>{listSome([...clusters], CLUSTERS_NAMED)}</b>
        <Moment before=", since " time={since} />: {reason}
      </div>
    );
  });
  return (
    <Notice
      status={props.status}
      icon={props.icon ?? true}
      className={styles.alert}
      title={props.title}
    >
      <Reasons lines={lines} shown={props.shown} />
    </Notice>
  );
}
