import type {
  ClassRow,
  MicroFrontendRow,
  ModuleLoading,
  Registration,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiHistoryLine } from '@remixicon/react';
import type { ReactNode } from 'react';
import { Callout } from '../shared/Callout';
import { Fold } from '../shared/Fold';
import { Note } from '../shared/Note';
import { idOf } from '../shared/objectRefs';
import { Mark, type Status } from '../shared/StatusLabel';
import { Age } from '../shared/Time';
import { count } from '../shared/words';
import { isFaulty, LoadingMark } from './Loading';
import styles from './Microfrontends.module.css';

const TONES = new Map<string, Status['tone']>([
  ['Ready', 'success'],
  ['Pending', 'warning'],
  ['Rejected', 'danger'],
  ['Failed', 'danger'],
  ['Invalid', 'danger'],
  ['MicroFrontendNotFound', 'danger'],
]);

/** The phase. If it is Ready but files fail to load, shows that failure instead. */
export function Phase(
  props: Pick<Registration, 'phase' | 'stale'> & { loading?: ModuleLoading },
) {
  const { phase, stale, loading } = props;
  if (phase === 'Ready' && isFaulty(loading)) return <LoadingMark {...props} />;
  return (
    <Mark tone={TONES.get(phase) ?? 'neutral'} label={phase} stale={stale} />
  );
}

/** Says whether the phase comes from the cluster or from Capstan's evaluation. */
export function Origin({ clusterStatus }: Registration) {
  if (clusterStatus === 'current') return <Note>Status from the cluster</Note>;
  return (
    <Note>
      Capstan’s evaluation
      {clusterStatus === 'missing' && '; no controller has written a status'}
    </Note>
  );
}

export function Warnings({ lines }: { lines: string[] }) {
  return lines.map(line => (
    <Callout key={line} tone="warning">
      {line}
    </Callout>
  ));
}

/** What is wrong with an object, or with the status that the cluster holds. */
export function StatusProblems(row: Registration) {
  const { observedGeneration, outdatedPhase = 'no phase' } = row;
  return (
    <>
      {row.faults.map(fault => (
        <Callout key={fault} tone="danger">
          {fault}
        </Callout>
      ))}
      {row.clusterStatus === 'behind' && (
        <Callout tone="info" icon={RiHistoryLine}>
          The cluster’s status ({outdatedPhase}) is behind: it describes{' '}
          {observedGeneration === undefined
            ? 'an unknown generation'
            : `generation ${observedGeneration}`}
          , and the spec is at {row.generation}.
        </Callout>
      )}
      {row.disagreements.length > 0 && (
        <Callout tone="warning">
          <b>Capstan disagrees with the cluster’s status.</b>{' '}
          {row.disagreements.join(' ')}
        </Callout>
      )}
    </>
  );
}

export function ConditionList({ conditions }: Registration) {
  return (
    <ul className={styles.plain} aria-label="Conditions">
      {conditions.map((condition, at) => (
        <li key={at}>
          <b>
            {condition.type}: {condition.status}
          </b>{' '}
          {condition.message}{' '}
          <Note>
            {condition.reason}
            <Age before=", for " time={condition.lastTransitionTime} />
          </Note>
        </li>
      ))}
    </ul>
  );
}

/** Open while any condition is not met. */
export function Conditions(row: Registration) {
  const total = row.conditions.length;
  const unmet = row.conditions.filter(it => it.status !== 'True').length;
  if (total === 0) return null;
  return (
    <Fold
      open={unmet > 0}
      summary={`${total - unmet} of ${count(total, 'condition')} met`}
    >
      <ConditionList {...row} />
    </Fold>
  );
}

/** A registration's details, under its name and phase. */
export function RegistrationFrame(props: {
  kind: 'MicroFrontendClass' | 'MicroFrontend';
  row: ClassRow | MicroFrontendRow;
  children: ReactNode;
}) {
  const { kind, row, children } = props;
  return (
    <div
      role="group"
      aria-label={`${kind} ${idOf(row)}`}
      className={`${styles.stack} ${styles.registration}`}
    >
      <div className={styles.line}>
        <h4 className={styles.heading}>{idOf(row)}</h4>
        <Phase {...row} />
        {'loading' in row && isFaulty(row.loading) ? (
          <Note>Its phase is {row.phase}</Note>
        ) : (
          <Origin {...row} />
        )}
      </div>
      {children}
    </div>
  );
}
