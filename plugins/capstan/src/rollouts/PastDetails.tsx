import type {
  Placement,
  Revision,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Images } from '../images/Images';
import { Fold } from '../shared/Fold';
import { Note, NoteLine } from '../shared/Note';
import { Age, Countdown } from '../shared/Time';
import { count } from '../shared/words';
import { Analyses } from './analysis/Analyses';
import styles from './PastDetails.module.css';
import { Steps } from './Steps';

/** The finished parts of a rollout, folded away: steps, analyses and revisions. */
export function PastDetails({ placement }: { placement: Placement }) {
  const { rollout, revisions = [] } = placement;
  const isPast = (it: { current: boolean }) => rollout?.promoted || !it.current;
  // A first release, a rollback and a full promotion skip them, so none is marked as done.
  const steps = rollout?.promoted ? rollout.steps : [];
  const runs = rollout?.analysisRuns.filter(isPast) ?? [];
  const experiments = rollout?.experiments.filter(isPast) ?? [];
  const analyses = runs.length + experiments.length;
  if (steps.length + analyses + revisions.length === 0) return null;
  const title = (text: string, note: string) => (
    <>
      {text} <Note>{note}</Note>
    </>
  );
  return (
    <div>
      {steps.length > 0 && (
        <Fold summary={title('Steps', 'of each release')}>
          <Steps steps={steps.map(it => ({ ...it, state: 'pending' }))} />
        </Fold>
      )}
      {analyses > 0 && (
        <Fold summary={title('Past analysis', count(analyses, 'run'))}>
          <Analyses runs={runs} experiments={experiments} />
        </Fold>
      )}
      {revisions.length > 0 && (
        <Fold summary={title('History', count(revisions.length, 'revision'))}>
          <ul className={styles.revisions} aria-label="Revisions">
            {revisions.map(revision => (
              <RevisionRow key={revision.name} {...revision} />
            ))}
          </ul>
        </Fold>
      )}
    </div>
  );
}

function RevisionRow(revision: Revision) {
  const { name, number, roles, replicas, scaleDownAt } = revision;
  const { createdAt, rollbackTo } = revision;
  return (
    <li className={styles.revision}>
      <div title={name}>
        {number > 0 ? `Revision ${number}` : name}
        {roles.length > 0 && <b> · {roles.join(', ')}</b>}
        <NoteLine>
          <Age time={createdAt} after=" old" />
          {rollbackTo !== undefined && `Rollback to revision ${rollbackTo}`}
          {replicas.desired + replicas.available > 0 &&
            ` · ${replicas.available} of ${count(replicas.desired, 'pod')}`}
          <Countdown before=" · scales down " time={scaleDownAt} />
        </NoteLine>
      </div>
      <div>
        <Images images={revision.images} />
      </div>
    </li>
  );
}
