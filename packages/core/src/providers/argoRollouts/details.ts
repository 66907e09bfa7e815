import type {
  AnalysisRun,
  CanaryWeight,
  RolloutPause,
  RolloutProgress,
  RolloutSide,
  RolloutStep,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { byNewestRevision, sumOf, type ReplicaSet } from '../../kubernetes';
import type { Experiment, Run } from './analysis';
import type { Routing } from './routing';
import { isPromoted, type RolloutState } from './state';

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

const earlierCanary = (hash: string | undefined, weight: number) => ({
  name: `Earlier canary ${hash}`,
  weight,
});

function byRouter(
  routing: Routing,
  earlier: readonly ReplicaSet[],
  max: number,
) {
  const { canary, canaryHash, verified } = routing;
  // The router can still point at the canary that this one replaces.
  const isEarlier =
    canary > 0 && earlier.some(({ hash }) => hash && hash === canaryHash);
  const actual = isEarlier ? 0 : canary;
  const others = isEarlier
    ? [earlierCanary(canaryHash, canary), ...routing.others]
    : routing.others;
  if (others.length === 0) return { actual, verified };
  const stable = others.reduce((rest, it) => rest - it.weight, max - actual);
  return { actual, verified, others, stable: Math.max(stable, 0) };
}

function weightOf(
  rollout: RolloutState,
  replicaSets: readonly ReplicaSet[] | undefined,
): CanaryWeight | undefined {
  if (!rollout.weight) return undefined;
  const { currentHash } = rollout;
  const { target, max, hasRouter, routing } = rollout.weight;
  const weight = {
    target,
    max,
    basis: hasRouter ? 'traffic' : 'pods',
  } as const;
  if (isPromoted(rollout)) {
    const { canary = 0, canaryHash = currentHash, verified } = routing ?? {};
    if (!hasRouter || canary === 0 || canaryHash === currentHash)
      return { ...weight, actual: max };
    // With dynamicStableScale, a rollback takes traffic from the canary only as stable pods come up.
    const others = [earlierCanary(canaryHash, canary)];
    const rest = max - canary;
    return { ...weight, actual: rest, stable: rest, verified, others };
  }
  if (hasRouter) {
    const earlier =
      replicaSets?.filter(({ hash }) => hash !== currentHash) ?? [];
    return routing
      ? { ...weight, ...byRouter(routing, earlier, max) }
      : { ...weight, assumed: true };
  }
  if (!replicaSets) return weight;
  const all = sumOf(replicaSets, 'available');
  const canary = replicaSets.find(({ hash }) => hash && hash === currentHash);
  const pods = canary?.available ?? 0;
  const share = pods > 0 && all > 0 ? Math.min(pods / all, 1) : 0;
  return { ...weight, actual: Math.round(share * max) };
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

/** What is shown of a run and of an experiment alike. */
function summaryOf(source: Experiment) {
  const { name, phase, message, stoppedEarly, revision, createdAt } = source;
  return { name, phase, message, stoppedEarly, revision, createdAt };
}

function runsOf(rollout: RolloutState, parts: RolloutParts): AnalysisRun[] {
  const known = parts.runs.map((run): AnalysisRun => {
    const experiment = parts.experiments.find(
      ({ uid }) => uid === run.owner.uid,
    );
    const reported = rollout.runs.find(({ name }) => name === run.name);
    return {
      ...summaryOf(run),
      purpose: reported?.purpose ?? run.purpose,
      stepIndex: run.stepIndex,
      experiment: experiment?.name,
      revision: (experiment ?? run).revision,
      current:
        reported !== undefined || judgesNewest(experiment ?? run, rollout),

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
      .map(it => ({ ...summaryOf(it), current: judgesNewest(it, rollout) })),
    borrows,
  };
}
