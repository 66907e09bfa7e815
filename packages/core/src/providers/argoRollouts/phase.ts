import {
  annotationAt,
  generationOf,
  listAt,
  numberAt,
  stringAt,
  valueAt,
} from '../../kubernetes';

interface RolloutPhase {
  /** Healthy, Progressing, Paused or Degraded; a later Argo may add others. */
  phase: string;
  message?: string;
}

const progressing = (message: string): RolloutPhase => ({
  phase: 'Progressing',
  message,
});

/** Old controllers stored a hash where the generation is now. */
function wholeNumber(value: unknown): number | undefined {
  return /^\d+$/.test(String(value)) ? Number(value) : undefined;
}

/** The generation that the controller last saw, and whether the spec has changed since. */
export function observationOf(rollout: unknown) {
  const observed = wholeNumber(
    valueAt(rollout, 'status', 'observedGeneration'),
  );
  const isBehind = observed !== undefined && observed < generationOf(rollout);
  return { observed, isBehind };
}

/** Why `status.phase` cannot be believed yet, if it cannot. */
function unobserved(rollout: unknown): string | undefined {
  const status = valueAt(rollout, 'status');
  if (observationOf(rollout).isBehind)
    return 'waiting for rollout spec update to be observed';
  const hasPause = listAt(status, 'pauseConditions').length > 0;
  if (valueAt(status, 'controllerPause') === true && !hasPause)
    return 'waiting for rollout to unpause';
  const wanted = wholeNumber(
    annotationAt(rollout, 'rollout.argoproj.io/workload-generation'),
  );
  const seen = wholeNumber(valueAt(status, 'workloadObservedGeneration'));
  const differs = wanted !== undefined && seen !== undefined && wanted !== seen;
  return differs && valueAt(rollout, 'spec', 'workloadRef')
    ? 'waiting for rollout spec update to be observed for the reference workload'
    : undefined;
}

const FAILURES = ['InvalidSpec', 'RolloutAborted', 'ProgressDeadlineExceeded'];

function stopped(spec: unknown, status: unknown): RolloutPhase | undefined {
  for (const condition of listAt(status, 'conditions')) {
    const cause =
      stringAt(condition, 'type') === 'InvalidSpec'
        ? 'InvalidSpec'
        : stringAt(condition, 'reason');
    const message = `${cause}: ${stringAt(condition, 'message') ?? ''}`;
    if (cause && FAILURES.includes(cause))
      return { phase: 'Degraded', message };
  }
  if (valueAt(spec, 'paused') === true)
    return { phase: 'Paused', message: 'manually paused' };
  const [pause] = listAt(status, 'pauseConditions');
  return pause
    ? { phase: 'Paused', message: stringAt(pause, 'reason') }
    : undefined;
}

const FINISHED_ANALYSIS = ['Successful', 'Failed', 'Error', 'Inconclusive'];

function outstandingWork(spec: unknown, status: unknown): string | undefined {
  const count = (field: string) => numberAt(status, field) ?? 0;
  const current = stringAt(status, 'currentPodHash');
  const isCurrent = (...path: string[]) =>
    current !== undefined && stringAt(status, ...path) === current;

  const restartAt = stringAt(spec, 'restartAt');
  const restartedAt = stringAt(status, 'restartedAt') ?? '';
  if (restartAt && Date.parse(restartAt) !== Date.parse(restartedAt))
    return 'rollout is restarting';
  if (count('updatedReplicas') < (numberAt(spec, 'replicas') ?? 1)) {
    return 'more replicas need to be updated';
  }
  if (count('availableReplicas') < count('updatedReplicas')) {
    return 'updated replicas are still becoming available';
  }
  const blueGreen = valueAt(spec, 'strategy', 'blueGreen');
  if (blueGreen) {
    if (!isCurrent('blueGreen', 'activeSelector'))
      return 'active service cutover pending';
    if (isCurrent('stableRS')) return undefined;
    const run = valueAt(status, 'blueGreen', 'postPromotionAnalysisRunStatus');
    return valueAt(blueGreen, 'postPromotionAnalysis') &&
      !FINISHED_ANALYSIS.includes(stringAt(run, 'status') ?? '')
      ? 'waiting for analysis to complete'
      : 'waiting for post-promotion verification to complete';
  }
  const canary = valueAt(spec, 'strategy', 'canary');
  if (!canary) return undefined;
  const hasOld = count('replicas') > count('updatedReplicas');
  if (hasOld && !valueAt(canary, 'trafficRouting'))
    return 'old replicas are pending termination';
  return isCurrent('stableRS')
    ? undefined
    : 'waiting for all steps to complete';
}

/** A Rollout's phase and message, as Argo's own clients compute them. */
export function rolloutPhase(rollout: unknown): RolloutPhase {
  const waiting = unobserved(rollout);
  if (waiting) return progressing(waiting);
  const spec = valueAt(rollout, 'spec');
  const status = valueAt(rollout, 'status');
  const phase = stringAt(status, 'phase');
  if (phase) return { phase, message: stringAt(status, 'message') };
  const work = outstandingWork(spec, status);
  return (
    stopped(spec, status) ?? (work ? progressing(work) : { phase: 'Healthy' })
  );
}
