import { Card } from '@backstage/ui';
import type { EnvironmentItem } from '@capstan-gitops/backstage-plugin-capstan-common';
import { memo, useState } from 'react';
import { FirstCause } from '../diagnosis/FirstCause';
import { PlacementStatus } from '../health/PlacementStatus';
import { Notice, SmallButton } from '../shared/controls';
import { TabLink } from '../shared/entities';
import { Note } from '../shared/Note';
import { kindLabel, refKey } from '../shared/objectRefs';
import { joinFacts } from '../shared/words';
import { RunningImages } from '../workloads/RunningImages';
import { DeliverySummary } from '../rollouts/DeliveryLabels';
import { ProgressSummary } from '../rollouts/ProgressSummary';
import styles from './Environments.module.css';
import { useSteadyRows } from './useSteadyRows';

const COLUMNS = ['Workload', 'Environment', 'Phase', 'Progress', 'Version'];

/** Each answer has new objects, so compare by content to skip unchanged rows. */
const ChangedRow = memo(
  Row,
  (before, after) => JSON.stringify(before) === JSON.stringify(after),
);

/** Rows keep their places under the pointer or the focus, and on later pages. */
export function WorkloadTable(props: {
  items: EnvironmentItem[];
  isLaterPage: boolean;
}) {
  const [hasPointer, setPointer] = useState(false);
  const [hasFocus, setFocus] = useState(false);
  const held = props.isLaterPage || hasPointer || hasFocus;
  const { rows, isBehind, release } = useSteadyRows(props.items, refKey, held);
  return (
    <div
      onPointerMove={() => setPointer(true)}
      onPointerLeave={() => setPointer(false)}
    >
      <Card className={styles.card}>
        <table
          className={styles.table}
          aria-label="Workloads"
          onFocus={() => setFocus(true)}
          onBlur={() => setFocus(false)}
        >
          <thead>
            <tr>
              {COLUMNS.map(column => (
                <th key={column} scope="col">
                  {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ key, item, gone }) => (
              <ChangedRow key={key} item={item} gone={gone} />
            ))}
          </tbody>
        </table>
      </Card>
      {isBehind && (
        <Notice
          status="info"
          className={styles.behind}
          title="Rows were added, removed or reordered"
          customActions={
            <SmallButton onPress={release}>Show changes</SmallButton>
          }
        />
      )}
    </div>
  );
}

function Row({ item, gone }: { item: EnvironmentItem; gone: boolean }) {
  const { name, namespace, cluster, environment, rollout, delivery } = item;
  const { entityRef, owner, diagnosis } = item;
  const type = rollout?.strategyLabel ?? kindLabel(item);

  return (
    <tr data-gone={gone}>
      <th scope="row">
        <div className={styles.name}>
          {entityRef ? (
            <TabLink entityRef={entityRef} tab="deployments" text={name} />
          ) : (
            <span title="Not in the catalog">{name}</span>
          )}
        </div>
        <Note>{joinFacts(type, owner?.split('/').at(-1))}</Note>
      </th>
      <td>
        <div>{environment ?? '–'}</div>
        <Note>{[cluster, namespace].filter(Boolean).join(' / ')}</Note>
      </td>
      <td>
        {gone ? (
          <Note>No longer on this page</Note>
        ) : (
          <PlacementStatus placement={item} />
        )}
      </td>
      <td>
        {diagnosis && <FirstCause diagnosis={diagnosis} stale={item.stale} />}
        <ProgressSummary {...item} />
      </td>
      <td>
        <RunningImages {...item} />
        {delivery && (
          <div className={styles.marks}>
            <DeliverySummary {...delivery} />
          </div>
        )}
      </td>
    </tr>
  );
}
