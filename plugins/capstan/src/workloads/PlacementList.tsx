import type { Placement } from '@capstan-gitops/backstage-plugin-capstan-common';
import { type ReactNode, useState } from 'react';
import { LastChange } from '../changes/LastChange';
import { Diagnoses } from '../diagnosis/Diagnoses';
import { mayBlameChange } from '../diagnosis/words';
import { PlacementStatus } from '../health/PlacementStatus';
import { MadeBy } from '../infrastructure/MadeBy';
import { LogDialog } from '../logs/LogDialog';
import type { LogSubject } from '../logs/firstChoice';
import { AutoscalerLimit } from '../pods/Autoscaling';
import { PodsFold } from '../pods/PodsFold';
import { PlacementPolicy } from '../policy/PlacementPolicy';
import { RolloutActions, WorkloadActions } from '../rollouts/actions/Actions';
import { DeliveryLine } from '../rollouts/DeliveryLine';
import { Gaps } from '../rollouts/Gaps';
import { PastDetails } from '../rollouts/PastDetails';
import { Progress } from '../rollouts/Progress';
import { sidesOf } from '../rollouts/sides';
import { Situation } from '../rollouts/Situation';
import { describeReady } from '../rollouts/words';
import { kindLabel, refKey } from '../shared/objectRefs';
import { Age, Moment } from '../shared/Time';
import { Urls } from '../urls/Urls';
import { GuestMark } from './GuestMark';
import styles from './PlacementList.module.css';
import { RunningImages } from './RunningImages';

export function PlacementList({ placements }: { placements: Placement[] }) {
  return (
    <ul className={styles.list}>
      {placements.map(placement => (
        <PlacementItem key={refKey(placement)} placement={placement} />
      ))}
    </ul>
  );
}

function PlacementItem({ placement }: { placement: Placement }) {
  const { name, cluster, health, message, rollout, stale } = placement;
  const { diagnoses = [], change, delivery } = placement;
  const kind = kindLabel(placement);
  // Held here, so that an open log outlasts the diagnosis or pod that led to it.
  const [log, setLog] = useState<LogSubject>();
  const onLog = placement.logs?.allowed ? setLog : undefined;
  // A rollout that has sides shows its images with them.
  const hasSides = rollout && sidesOf(rollout).length > 0;
  return (
    <li
      aria-label={`${kind} ${name} in ${cluster}`}
      className={styles.placement}
      data-quiet={!health}
    >
      <div className={styles.heading}>
        <span className={styles.identity}>
          <span className={styles.name}>{name}</span>{' '}
          <span className={styles.note}>
            {rollout ? `${kind} · ${rollout.strategyLabel}` : kind}
          </span>
        </span>
        <PlacementStatus placement={placement} />
      </div>
      <GuestMark guest={placement.guest} />
      {placement.guest && (
        <p className={styles.note}>
          This workload is only listed here. It adds no field, link or selector
          to the component.
        </p>
      )}
      <Diagnoses placement={placement} onLog={onLog} />
      {!health && message && <p className={styles.message}>{message}</p>}
      {health ? <Facts {...placement} /> : <FactsLine {...placement} />}
      {!hasSides && placement.images.length > 0 && (
        <div className={styles.images}>
          <RunningImages {...placement} whole />
        </div>
      )}
      {health && <Situation placement={placement} />}
      <AutoscalerLimit {...placement} />
      <RolloutActions {...placement} />
      <Progress placement={placement} />
      {change && !mayBlameChange(diagnoses[0], placement.versions) && (
        <LastChange change={change} />
      )}
      <Urls {...placement} />
      <WorkloadActions {...placement} />
      <MadeBy instance={placement.instance} />
      {delivery && (
        <DeliveryLine
          delivery={delivery}
          diagnosed={diagnoses.map(it => it.message)}
        />
      )}
      <PlacementPolicy {...placement} />
      <div className={styles.folds}>
        <PodsFold placement={placement} onLog={onLog} />
        <PastDetails placement={placement} />
      </div>
      <Gaps gaps={placement.gaps ?? []} />
      {!placement.observed && (
        <p className={styles.note}>
          Known only from the catalog:{' '}
          {placement.held
            ? 'its cluster no longer has it.'
            : 'its cluster has not been read since Backstage started.'}
        </p>
      )}
      {placement.observed && stale && (
        <p className={styles.note} title={stale.reason}>
          As of <Moment time={stale.since} />
        </p>
      )}
      {log && (
        <LogDialog
          workload={placement}
          subject={log}
          onClose={() => setLog(undefined)}
        />
      )}
    </li>
  );
}

function Facts({ cluster, namespace, replicas, createdAt }: Placement) {
  return (
    <dl className={styles.facts}>
      <Fact label="Cluster">{cluster}</Fact>
      {namespace && <Fact label="Namespace">{namespace}</Fact>}
      {replicas && <Fact label="Ready">{describeReady(replicas)} </Fact>}
      {createdAt && (
        <Fact label="Age">
          <Age time={createdAt} />
        </Fact>
      )}
    </dl>
  );
}

function Fact({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div>
      <dt className={styles.note}>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** The same facts in one line, for placements that have no health. */
function FactsLine({ cluster, namespace, replicas, createdAt }: Placement) {
  return (
    <p className={styles.note}>
      {namespace ? `${cluster} / ${namespace}` : cluster}
      {replicas && ` · ${replicas.ready} of ${replicas.desired} ready`}
      <Age before=" · " time={createdAt} after=" old" />
    </p>
  );
}
