import type {
  Diagnosis,
  Placement,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiAlertLine, RiFileTextLine } from '@remixicon/react';
import { ChangeTerms } from '../changes/LastChange';
import { shortImage } from '../images/splitImage';
import { hasLog, type OnLog } from '../logs/firstChoice';
import { Callout } from '../shared/Callout';
import { Code } from '../shared/Code';
import { SmallButton } from '../shared/controls';
import { Fold } from '../shared/Fold';
import { Note, NoteLine } from '../shared/Note';
import { Term, Terms } from '../shared/Terms';
import { Moment } from '../shared/Time';
import styles from './Diagnoses.module.css';
import { describeImpact, describeReach, mayBlameChange } from './words';

/** Why a placement fails, since when, what still serves, and which change came last. */
export function Diagnoses(props: { placement: Placement; onLog: OnLog }) {
  const { placement, onLog } = props;
  const { diagnoses = [], versions, change, stale } = placement;
  const [first, ...others] = diagnoses;
  if (!first) return null;
  // What serves now cannot be told from a cluster that does not answer.
  const impact = stale ? undefined : describeImpact(versions, diagnoses);
  return (
    <div role="group" aria-label="Diagnosis">
      <Callout tone={stale ? 'neutral' : 'danger'} icon={RiAlertLine}>
        <div className={styles.parts}>
          <div>
            <Headline diagnosis={first} isStale={Boolean(stale)} />
            <Evidence {...first} />
          </div>
          <Terms>
            {impact && (
              <Term label="Serving">
                <b>{impact.text}</b>
                {impact.images.map(image => (
                  <span key={image} title={image}>
                    {' '}
                    <Code>{shortImage(image)}</Code>
                  </span>
                ))}
              </Term>
            )}
            {change && mayBlameChange(first, versions) && (
              <ChangeTerms change={change} />
            )}
            {first.undelivered && (
              <Term label="Running">
                What was delivered before this failure
              </Term>
            )}
            <Term label="What to try">
              <Advice diagnosis={first} onLog={onLog} />
            </Term>
          </Terms>
          {others.length > 0 && (
            <ul className={styles.others} aria-label="Other failures">
              {others.map((diagnosis, index) => (
                <li key={`${diagnosis.cause} ${index}`}>
                  <Other diagnosis={diagnosis} onLog={onLog} />
                </li>
              ))}
            </ul>
          )}
        </div>
      </Callout>
    </div>
  );
}

function Headline(props: { diagnosis: Diagnosis; isStale?: boolean }) {
  const { title, since } = props.diagnosis;
  return (
    <div className={styles.headline}>
      <b className={styles.title}>
        {props.isStale && 'Last known: '}
        {title}
      </b>{' '}
      <span>
        <Moment before="since " time={since} />
      </span>
    </div>
  );
}

function Evidence(diagnosis: Diagnosis) {
  const reach = describeReach(diagnosis);
  return (
    <div>
      <div className={styles.message}>{diagnosis.message}</div>
      {reach && <NoteLine>{reach}</NoteLine>}
    </div>
  );
}

function Advice({ diagnosis, onLog }: { diagnosis: Diagnosis; onLog: OnLog }) {
  return (
    <div className={styles.advice}>
      <div>{diagnosis.advice}</div>
      {onLog && hasLog(diagnosis) && (
        <SmallButton
          iconStart={<RiFileTextLine />}
          onPress={() => onLog({ diagnosis })}
        >
          Open the log
        </SmallButton>
      )}
    </div>
  );
}

/** A further cause is open, and a symptom is one quiet line. */
function Other({ diagnosis, onLog }: { diagnosis: Diagnosis; onLog: OnLog }) {
  const { symptom, title, since } = diagnosis;
  const when = <Moment before=" since " time={since} />;
  const summary = symptom ? (
    <Note>
      As a result: {title}
      {when}
    </Note>
  ) : (
    <span>
      <b>{title}</b>
      {when}
    </span>
  );
  return (
    <Fold summary={summary} open={!symptom}>
      <Evidence {...diagnosis} />
      <Advice diagnosis={diagnosis} onLog={onLog} />
    </Fold>
  );
}
