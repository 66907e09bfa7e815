import type {
  Diagnosis,
  Health,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Workload, WorkloadStatus } from '../workloads/model';
import { NO_REPLICA_SET, UNOBSERVED } from '../workloads/status';
import { healthWithPrimary } from './primaries';

/** The state of a release in brief, for lists and notifications. */
export interface RolloutStatus {
  health: Health;
  message?: string;
  /** Names the newest revision. Owners are notified again when it changes. */
  revision?: string;
  /** Set while the release waits for a person. `reason` is ready to show. */
  waiting?: { step?: number; reason: string };
  /** ISO time at which the last release ended. Absent while one is under way. */
  finishedAt?: string;
  /** Set while a failure may still hold, but the controller has yet to report it again. */
  isUnsettled?: boolean;
  /** Set if a person stopped the release. It is then `degraded`, but nothing has failed. */
  isAbortedByPerson?: boolean;
}

/** A reason to notify a workload's owner. */
export interface Alert {
  type: 'down' | 'degraded' | 'waiting';
  /** The same for as long as the reason lasts, whatever its cause does. Its hash is stored. */
  id: string;
  /** The ids of lesser alerts, which are no news after this one. */
  covers: string[];
  /** What stands for it in a row that holds only one id, and no version. */
  plainId: string;
  /** A controller's verdict is `reported`. Pods that are merely missing are `unexplained`. */
  evidence: 'reported' | 'diagnosed' | 'unexplained';
  version?: string;
  reason?: string;
}

/**
 * How a workload stands while it has no alert. `moving` is a release that is under way
 * and shows no failure. With `unclear`, an earlier alert neither ends nor repeats.
 */
export type Calm = 'well' | 'aborted' | 'gone' | 'moving' | 'unclear';

/** The images without their registries and folders, and with short digests. */
export const versionName = (images: string[]) =>
  images
    .map(it => it.replace(/^.*\//, '').replace(/(@sha256:\w{12})\w+$/, '$1'))
    .join(', ') || undefined;

type Alerting = Pick<Workload, 'uid' | 'status' | 'template' | 'lastRun'> & {
  primary?: WorkloadStatus;
};

/** A controller may write to the template as it rolls back, and has a clock of its own. */
const CLOCK_SKEW_MS = 5_000;

const isWrittenAfter = (template: Alerting['template'], time: number) =>
  template?.writers.some(it => it.at > time) ?? false;

/** Whether a CronJob's template was written after its last scheduled run began. */
function awaitsRun({ lastRun, template }: Alerting): boolean {
  const ranAt = Date.parse(lastRun?.scheduledAt ?? '');
  return isWrittenAfter(template, ranAt);
}

/** Whether a failed release is of an earlier template. Its controller takes up the new one only at its next look. */
function isOutdated({ template }: Alerting, release?: RolloutStatus): boolean {
  const endedAt = Date.parse(release?.finishedAt ?? '');
  return (
    release?.health === 'degraded' &&
    isWrittenAfter(template, endedAt + CLOCK_SKEW_MS)
  );
}

/**
 * @param rollout - The status of the object that steers the workload, and its uid.
 * @param diagnoses - The workload's own, gravest first. Its Services' lack of endpoints is not among them.
 * @param ofNewest - Those of its newest revision.
 */
export function alertOf(
  workload: Alerting,
  rollout: (RolloutStatus & { uid: string }) | undefined,
  diagnoses: Diagnosis[],
  ofNewest = diagnoses,
): Alert | Calm {
  const { primary } = workload;
  const { replicas, update } = primary ?? workload.status;
  const { images } = (!rollout && primary) || workload.status;
  const { health, message } = primary
    ? healthWithPrimary(rollout, primary)
    : (rollout ?? workload.status);
  if (message === UNOBSERVED) return 'unclear';
  const { uid } = rollout ?? workload;
  const version = versionName(images) ?? rollout?.revision;
  const revision = rollout
    ? rollout.revision
    : (workload.template?.hash ?? images.join());
  const idOf = (type: string) => `${uid} ${type} ${revision}`;
  const plainId = rollout ? idOf('degraded') : `${uid} degraded`;

  const own = awaitsRun(workload) ? undefined : ofNewest.at(0);
  const cause = own ?? diagnoses.at(0);
  const isAborted = rollout?.isAbortedByPerson;
  // A Deployment also repeats the conditions of its older ReplicaSets.
  const isReported =
    health === 'degraded' &&
    (rollout
      ? rollout.health === health &&
        !isAborted &&
        !isOutdated(workload, rollout)
      : Boolean(update?.stalled && (own || !cause)));
  // Only the newest revision's failures make a version news. Others are told once, and blame none.
  const blamesVersion = isReported || own !== undefined;
  const isInherited = cause && !blamesVersion;
  const mayBeStale = !rollout && message?.startsWith(NO_REPLICA_SET);
  const failure = {
    plainId,
    version: isInherited ? undefined : version,
    evidence: isReported && !mayBeStale ? 'reported' : 'diagnosed',
    reason: cause ? `${cause.title}. ${cause.message}` : message,
  } as const;
  const [anyFailure, anyOutage] = [`${uid} failing`, `${uid} down`];

  // Where another object steers it, a workload's own pods may be only the canary.
  const countsAllPods = primary
    ? !workload.status.replicas?.ready
    : uid === workload.uid;
  const isDown = countsAllPods && replicas?.ready === 0 && replicas.desired > 0;
  if (isDown) {
    const ofVersion = isInherited ? [] : [idOf('down'), idOf('degraded')];
    const id = blamesVersion ? idOf('down') : anyOutage;
    const covers = [anyFailure, anyOutage, ...ofVersion].filter(
      it => it !== id,
    );
    const evidence = cause || isReported ? failure.evidence : 'unexplained';
    return { ...failure, type: 'down', id, covers, evidence };
  }
  if (blamesVersion)
    return {
      ...failure,
      type: 'degraded',
      id: idOf('degraded'),
      covers: [anyFailure],
    };
  if (cause)
    return { ...failure, type: 'degraded', id: anyFailure, covers: [] };
  if (isAborted) return 'aborted';

  if (rollout?.waiting) {
    const { step, reason } = rollout.waiting;
    const waits = `${uid} waiting ${rollout.revision} ${step} ${reason}`;
    const ids = { id: waits, plainId: waits, covers: [] };
    return { type: 'waiting', ...ids, evidence: 'reported', version, reason };
  }
  if (rollout?.isUnsettled || health === 'degraded' || health === 'unknown')
    return 'unclear';
  const isMoving = health === 'progressing' || (rollout && health === 'paused');
  return isMoving ? 'moving' : 'well';
}
