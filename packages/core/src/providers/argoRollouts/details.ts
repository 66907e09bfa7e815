import type {
  AnalysisRun,
  RolloutPause,
  RolloutProgress,
  RolloutSide,
  RolloutStep,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { byNewestRevision, type ReplicaSet } from '../../kubernetes';
import type { Experiment, Run } from './analysis';
import { isPromoted, type RolloutState } from './state';
import { weightOf } from './weight';

const MAX_PAST_RUNS = 10;

/** What a Rollout owns, directly or through an Experiment. */
export interface RolloutParts {
  /** Absent when ReplicaSets cannot be read. */
  replicaSets?: readonly ReplicaSet[];
  runs: readonly Run[];
  experiments: readonly Experiment[];
  /** Those of its pod template, its own or borrowed. */
  images: string[];
}

function stepsOf(rollout: RolloutState): RolloutStep[] {
  const { steps, stepIndex, aborted } = rollout;
  const current = stepIndex ?? (isPromoted(rollout) ? steps.length : 0);
  return steps.map((step, index) => {
    if (aborted || index > current) return { ...step, state: 'pending' };
    return { ...step, state: index < current ? 'done' : 'current' };
  });
}

export function pauseOf(rollout: RolloutState): RolloutPause | undefined {
  // No timer ends a person's pause.
  if (rollout.pausedByPerson) return { label: 'Paused by a person' };
  if (!rollout.pause || rollout.aborted) return undefined;
  const { label, since, until } = rollout.pause;
  return { label, since, until };
}

function revisionsInPlay(rollout: RolloutState, parts: RolloutParts) {
  const { strategy, currentHash, stableHash, activeHash, previewHash } =
    rollout;
  const side = (hash: string | undefined): RolloutSide | undefined => {
    if (!hash) return undefined;
    const set = parts.replicaSets?.find(other => other.hash === hash);
    if (!set) return { hash, images: hash === currentHash ? parts.images : [] };
    const { revision, images, available, desired } = set;
    return { hash, revision, images, replicas: { available, desired } };
  };
  const stable = side(stableHash);
  if (strategy === 'blue-green') {
    const preview = previewHash === activeHash ? undefined : previewHash;
    return { stable, active: side(activeHash), preview: side(preview) };
  }
  const hasCanary = strategy === 'canary' && currentHash !== stableHash;
  return { stable, canary: hasCanary ? side(currentHash) : undefined };
}

function judgesNewest(
  { revision, hash }: Experiment,
  rollout: RolloutState,
): boolean {
  // A rollback brings an old hash back, under a new revision.
  return revision !== undefined && rollout.revision !== undefined
    ? revision === rollout.revision
    : hash !== undefined && hash === rollout.currentHash;
}

function runsOf(rollout: RolloutState, parts: RolloutParts): AnalysisRun[] {
  const known = parts.runs.map((run): AnalysisRun => {
    const experiment = parts.experiments.find(
      ({ uid }) => uid === run.owner.uid,
    );
    const reported = rollout.runs.find(({ name }) => name === run.name);
    return {
      name: run.name,
      phase: run.phase,
      message: run.message,
      stoppedEarly: run.stoppedEarly,
      purpose: reported?.purpose ?? run.purpose,
      stepIndex: run.stepIndex,
      experiment: experiment?.name,
      revision: (experiment ?? run).revision,
      current:
        reported !== undefined || judgesNewest(experiment ?? run, rollout),
      createdAt: run.createdAt,
      metrics: run.metrics,
    };
  });
  const onlyReported = rollout.runs
    .filter(({ name }) => !known.some(run => run.name === name))
    .map(run => ({
      ...run,
      revision: rollout.revision,
      current: true,
      metrics: [],
    }));
  return [...onlyReported, ...known.sort(byNewestRevision)].filter(
    (run, index) => index < (run.current ? 3 : 1) * MAX_PAST_RUNS,
  );
}

/** What a page shows of a Rollout, apart from its actions. */
export function rolloutDetails(
  rollout: RolloutState,
  parts: RolloutParts,
): RolloutProgress {
  const { strategy, strategyLabel, phase, aborted, borrows } = rollout;
  return {
    strategy,
    strategyLabel,
    phase,
    aborted,
    promoted: isPromoted(rollout),
    steps: stepsOf(rollout),
    stepIndex: rollout.stepIndex,
    weight: weightOf(rollout, parts.replicaSets),
    pause: pauseOf(rollout),
    ...revisionsInPlay(rollout, parts),
    analysisRuns: runsOf(rollout, parts),
    experiments: parts.experiments
      .toSorted(byNewestRevision)
      .slice(0, MAX_PAST_RUNS)
      .map(experiment => ({
        name: experiment.name,
        phase: experiment.phase,
        message: experiment.message,
        stoppedEarly: experiment.stoppedEarly,
        revision: experiment.revision,
        current: judgesNewest(experiment, rollout),
        createdAt: experiment.createdAt,
      })),
    borrows,
  };
}
