import {
  type Analysis,
  HASH_LABEL,
  hashOf,
  type ReplicaSet,
  type Rollout,
  type RolloutStatus,
  type Run,
  type RunStatus,
} from './model';
import { newRun } from './ownedObjects';

const INCONCLUSIVE = 'InconclusiveAnalysisRun';

export interface Observed {
  rollout: Rollout;
  /** Holds one for the Rollout's present template, whose hash and revision follow. */
  replicaSets: ReplicaSet[];
  hash: string;
  revision: number;
  runs: Run[];
  now: number;
}

/** What one look at a Rollout decides. It does no I/O. */
export class Pass {
  readonly status: RolloutStatus;
  readonly hash: string;
  readonly desired: number;
  /** Pods by hash. Any other ReplicaSet is scaled to zero. */
  readonly scale = new Map<string, number>();
  /** The runs that should be going on, some of which may not exist yet. */
  readonly runs: Run[] = [];
  /** Until when the pods of an aborted revision are kept. */
  scaleDownAt?: string;
  /** When a timed pause ends, or those pods go. */
  wakeAt = Infinity;

  constructor(readonly observed: Observed) {
    const { rollout, hash } = observed;
    this.status = {
      canary: {},
      blueGreen: {},
      ...structuredClone(rollout.status),
    };
    this.hash = hash;
    this.desired = rollout.spec.replicas ?? 1;
  }

  /** Whether Services and canary pods stay as they are, even after an abort. */
  get isHalted(): boolean {
    const isInconclusive = this.status.pauseConditions?.some(
      ({ reason }) => reason === INCONCLUSIVE,
    );
    return Boolean(this.observed.rollout.spec.paused || isInconclusive);
  }

  setOf(hash: string | undefined): ReplicaSet | undefined {
    return this.observed.replicaSets.find(it => hashOf(it) === hash);
  }

  available(hash: string | undefined): number {
    return this.setOf(hash)?.status?.availableReplicas ?? 0;
  }

  /** How many pods an aborted revision keeps, for a while, where they get no traffic. */
  abortedPods({ abortScaleDownDelaySeconds = 30 }): number {
    const abortedAt = Date.parse(this.status.abortedAt ?? '');
    const end = abortedAt + abortScaleDownDelaySeconds * 1000;
    if (this.observed.now >= end) return 0;
    this.wakeAt = end;
    this.scaleDownAt = new Date(end).toISOString();
    return this.setOf(this.hash)?.spec.replicas ?? 0;
  }

  unpause(): void {
    delete this.status.pauseConditions;
    delete this.status.controllerPause;
  }

  /** Enters a pause, and says whether it is over: timed out, or its condition removed. */
  pause(reason: string, seconds = Infinity): boolean {
    const { status } = this;
    const { now } = this.observed;
    if (!status.controllerPause) {
      status.controllerPause = true;
      const startTime = new Date(now).toISOString();
      status.pauseConditions = [{ reason, startTime }];
    }
    const [condition] = status.pauseConditions ?? [];
    const end = condition && Date.parse(condition.startTime) + seconds * 1000;
    if (condition && now < end) {
      this.wakeAt = end;
      return false;
    }
    this.unpause();
    return true;
  }

  /**
   * Starts a run or follows the reported one. A failed run aborts the Rollout, and an
   * inconclusive one pauses it, to be run again once that pause is ended.
   */
  analyse(
    analysis: Analysis,
    reported: RunStatus | undefined,
    suffix: string,
    labels: Record<string, string>,
  ): RunStatus {
    const { rollout, revision, runs } = this.observed;
    const base = `${rollout.metadata.name}-${this.hash}-${revision}-${suffix}`;
    const isAttempt = (name: string) => `${name}.`.startsWith(`${base}.`);
    const attempts = runs.filter(run => isAttempt(run.metadata.name)).length;
    const fresh = attempts > 0 ? `${base}.${attempts}` : base;
    const name = reported && isAttempt(reported.name) ? reported.name : fresh;
    const run =
      runs.find(it => it.metadata.name === name) ??
      newRun(rollout, analysis, {
        name,
        revision,
        labels: { ...labels, [HASH_LABEL]: this.hash },
      });
    this.runs.push(run);
    if (run.status?.phase === 'Failed') this.abort(run.status.message);
    if (run.status?.phase === 'Inconclusive' && this.pause(INCONCLUSIVE))
      return this.analyse(analysis, undefined, suffix, labels);
    return { name, status: run.status?.phase ?? 'Pending' };
  }

  abort(cause?: string): void {
    const { revision, now } = this.observed;
    const what = `RolloutAborted: Rollout aborted update to revision ${revision}`;
    this.status.abort = true;
    this.status.abortedAt = new Date(now).toISOString();
    this.status.message = cause ? `${what}: ${cause}` : what;
  }
}
