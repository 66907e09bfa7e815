import type { Placement } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiAlertLine, RiPauseCircleLine, RiTimerLine } from '@remixicon/react';
import { Callout } from '../shared/Callout';
import { Note, NoteLine } from '../shared/Note';
import { Age, Countdown } from '../shared/Time';

/** Why a workload is not simply running: a failure, a stall, a pause or its message. */
export function Situation({ placement }: { placement: Placement }) {
  const { health, rollout, update, stale, diagnoses = [] } = placement;
  // Diagnoses say why it fails, which leaves only an abort or a pause to tell.
  const isDiagnosed = diagnoses.length > 0;
  if (!rollout?.pause && diagnoses.some(it => it.message === placement.message))
    return null;
  const isRepeated = diagnoses.some(it =>
    placement.message?.includes(it.title),
  );
  const message =
    isDiagnosed && (isRepeated || !rollout?.aborted)
      ? undefined
      : placement.message;
  const stalled = isDiagnosed ? undefined : update?.stalled;
  const tone = <T extends string>(live: T) => (stale ? 'neutral' : live);
  if ((health === 'degraded' && !isDiagnosed) || stalled || rollout?.aborted) {
    const isRepeat = message && stalled?.includes(message);
    const needsAbortTitle = rollout?.aborted && !message?.includes('Aborted');
    const abort = health === 'degraded' ? 'Aborted' : 'The abort is pending';
    const title = needsAbortTitle ? abort : stalled && 'Stalled';
    if (!title && !message) return null;
    return (
      <Callout
        tone={tone(health === 'degraded' ? 'danger' : 'warning')}
        icon={RiAlertLine}
      >
        {title && <b>{title}. </b>}
        {stalled ?? message}
        {rollout?.aborted && rollout.pause && (
          <div>
            <b>The abort cannot finish while the rollout is paused manually.</b>
          </div>
        )}
        {stalled && !isRepeat && !message?.includes(stalled) && (
          <NoteLine>{message}</NoteLine>
        )}
      </Callout>
    );
  }
  const pause = rollout?.pause;
  if (!pause) return message ? <p>{message}</p> : null;
  return (
    <Callout
      tone={tone(pause.until ? 'info' : 'warning')}
      icon={pause.until ? RiTimerLine : RiPauseCircleLine}
    >
      <b>{pause.label}</b>
      <Countdown before=" ends " time={pause.until} />
      {!pause.until && <Age before=" for " time={pause.since} />}{' '}
      {message && message !== pause.label && <Note>({message})</Note>}
      {pause.detail && <div>{pause.detail}</div>}
    </Callout>
  );
}
