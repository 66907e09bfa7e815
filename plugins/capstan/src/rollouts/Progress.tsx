import type {
  Placement,
  RollingUpdate,
  RolloutDetails,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Images } from '../images/Images';
import { ExternalLink } from '../shared/ExternalLink';
import { Note } from '../shared/Note';
import { count } from '../shared/words';
import { Analyses } from './analysis/Analyses';
import { Bar } from './Bar';
import { Checks } from './Checks';
import styles from './Progress.module.css';
import { ownImages, sharedImages, type Side, sidesOf } from './sides';
import { Steps } from './Steps';
import { WeightBar } from './WeightBar';
import { describeShares, describeUpdate, isUpdating } from './words';

/** How far a release has come. It shows little once the release is finished. */
export function Progress({ placement }: { placement: Placement }) {
  const { rollout, update } = placement;
  if (rollout) return <RolloutProgress {...placement} rollout={rollout} />;
  return update && isUpdating(update) ? <UpdateBar update={update} /> : null;
}

function UpdateBar({ update }: { update: RollingUpdate }) {
  const text = describeUpdate(update);
  return (
    <div>
      <div className={styles.caption}>
        <span>
          Rolling update: <b>{text}</b>
        </span>
        {update.old > 0 && <Note>{count(update.old, 'old pod')} left</Note>}
      </div>
      <Bar
        label="Rolling update"
        text={text}
        value={update.updated}
        max={update.desired}
      />
    </div>
  );
}

function RolloutProgress(placement: Placement & { rollout: RolloutDetails }) {
  const { rollout } = placement;
  const { promoted, weight, steps, checks, borrows } = rollout;
  const sides = sidesOf(rollout);
  const shared = sides.length > 0 ? sharedImages(placement.images, sides) : [];
  const isEverywhere = sides.every(side =>
    shared.every(image => side.images.includes(image)),
  );
  const isOwnRollout =
    rollout.kind === placement.kind && rollout.name === placement.name;
  const showsSteps = !promoted && steps.length > 0;
  return (
    <>
      {weight && !promoted && <WeightBar weight={weight} />}
      {weight?.others && promoted && (
        <Note>Traffic: {describeShares(weight).join(' · ')}</Note>
      )}
      {(showsSteps || sides.length > 0) && (
        <div className={styles.columns}>
          {showsSteps && <Steps steps={steps} />}
          <div className={styles.sides}>
            {sides.map(side => (
              <SideBox key={side.label} side={side} sides={sides} />
            ))}
          </div>
        </div>
      )}
      {shared.length > 0 && (
        <div className={styles.shared}>
          <Note>{isEverywhere ? 'Unchanged:' : 'In the spec:'}</Note>
          <Images images={shared} whole />
        </div>
      )}
      {checks && !promoted && <Checks checks={checks} />}
      {!promoted && (
        <Analyses
          runs={rollout.analysisRuns.filter(run => run.current)}
          experiments={rollout.experiments.filter(it => it.current)}
          openNewest
        />
      )}
      {(!isOwnRollout || rollout.url) && (
        <Note>
          {rollout.title} manages its releases through the {rollout.kind}{' '}
          <ExternalLink href={rollout.url}>{rollout.name}</ExternalLink>
          {placement.primary &&
            `, and keeps the stable version in ${placement.primary.name}`}
          .
        </Note>
      )}
      {borrows && (
        <Note>
          Uses the pod template of {borrows.kind} {borrows.name}.
        </Note>
      )}
    </>
  );
}

function SideBox({ side, sides }: { side: Side; sides: Side[] }) {
  const { label, revision, hash, replicas } = side;

  return (
    <div
      role="group"
      aria-label={label}
      className={styles.side}
      data-new={sides.length > 1 && side === sides.at(-1)}
    >
      <div className={styles.caption}>
        <b>{label}</b>
        {replicas && (
          <Note>
            {replicas.available} of {count(replicas.desired, 'pod')}
          </Note>
        )}
      </div>
      <Note>{revision ? `Revision ${revision} · ${hash}` : hash}</Note>
      <Images images={ownImages(side, sides)} whole />
      {side.images.length === 0 && <Note>Its images are not known.</Note>}
    </div>
  );
}
