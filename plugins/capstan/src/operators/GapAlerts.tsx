import { Alert } from '@backstage/ui';
import type { OperatorGap } from '@capstan-gitops/backstage-plugin-capstan-common';
import { Reasons } from '../shared/Reasons';
import { listSome } from '../shared/words';
import styles from './Operators.module.css';

const SHOWN = 2;

/** Says what Capstan cannot or may not read, once for all clusters that share a reason. */
export function GapAlerts({ gaps }: { gaps: OperatorGap[] }) {
  return (
    <>
      <GapAlert
        status="warning"
        title="Some evidence cannot be read now"
        gaps={gaps.filter(gap => gap.state !== 'forbidden')}
      />
      <GapAlert
        status="info"
        title="Some evidence is missing"
        gaps={gaps.filter(gap => gap.state === 'forbidden')}
      />
    </>
  );
}

function GapAlert(props: {
  status: 'warning' | 'info';
  title: string;
  gaps: OperatorGap[];
}) {
  const { status, title, gaps } = props;
  if (gaps.length === 0) return null;
  const clusters = new Map<string, Set<string>>();
  for (const { message, cluster } of gaps)
    clusters.set(
      message,
      (clusters.get(message) ?? new Set<string>()).add(cluster),
    );
  const lines = [...clusters].map(([message, names]) => (
    <div key={message}>
      <b>{listSome([...names], 4)}</b>: {message}
    </div>
  ));
  return (
    <Alert
      role="status"
      status={status}
      icon
      className={styles.wraps}
      title={title}
      description={<Reasons lines={lines} shown={SHOWN} />}
    />
  );
}
