import type { PodSummary } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiTimeLine } from '@remixicon/react';
import type { OnLog } from '../logs/firstChoice';
import { SmallButton } from '../shared/controls';
import { NoteLine } from '../shared/Note';
import { type Status, StatusLabel } from '../shared/StatusLabel';
import { Age } from '../shared/Time';
import { count, formatNumber, joinFacts } from '../shared/words';
import styles from './Pods.module.css';
import { ShortList } from './ShortList';

export function PodList(props: {
  pods: PodSummary[];
  total: number;
  onLog: OnLog;
}) {
  const { pods, total, onLog } = props;
  if (pods.length === 0) return <NoteLine>It has no pods.</NoteLine>;
  return (
    <>
      <ShortList noun="pod">
        {pods.map(pod => (
          <PodRow key={pod.name} pod={pod} onLog={onLog} />
        ))}
      </ShortList>
      {total > pods.length && (
        <NoteLine>
          {pods.length} of {formatNumber(total)} pods are listed: those that
          fail, then the newest.
        </NoteLine>
      )}
    </>
  );
}

/** Only a pod that counts in a diagnosis is red: an old restart or eviction is not. */
function statusOf({ state, ready, cause }: PodSummary): Status {
  const label = state === 'Running' && !ready ? 'Running, not ready' : state;
  if (cause) return { tone: 'danger', label };
  if (state === 'Running' && ready) return { tone: 'success', label };
  return {
    tone: 'neutral',
    label,
    icon: state === 'Running' ? RiTimeLine : undefined,
  };
}

function PodRow({ pod, onLog }: { pod: PodSummary; onLog: OnLog }) {
  const { name, revision, job, node, restarts, createdAt, lastExit } = pod;
  const hasSeveral = pod.containers.length > 1;
  return (
    <li aria-label={`Pod ${name}`} className={styles.pod}>
      <div>
        <div className={styles.line}>
          <code className={styles.name}>{name}</code>
          <StatusLabel {...statusOf(pod)} />
        </div>
        <NoteLine>
          {joinFacts(
            pod.primary && 'Primary',
            revision && `Revision ${revision}`,
            job && `Job ${job}`,
            count(restarts, 'restart'),
            node ? `on ${node}` : 'no node',
          )}
          <Age before=" · " time={createdAt} after=" old" />
        </NoteLine>
        {lastExit && (
          <NoteLine>
            Last exit{hasSeveral && ` of ${lastExit.container}`}:{' '}
            {joinFacts(lastExit.reason, `code ${lastExit.exitCode}`)}
            <Age before=" · " time={lastExit.at} after=" ago" />
          </NoteLine>
        )}
      </div>
      {onLog && node && (
        <SmallButton
          aria-label={`Log of ${name}`}
          onPress={() => onLog({ pod: name })}
        >
          Log
        </SmallButton>
      )}
    </li>
  );
}
