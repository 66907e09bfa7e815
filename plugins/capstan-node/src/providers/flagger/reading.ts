import type {
  CanaryWeight,
  RolloutChecks,
  RolloutProgress,
  RolloutSide,
  Versions,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  ObjectReader,
  ProviderWorkload,
  RolloutReading,
} from '../../extensions/providerApi';
import type { Canary } from './canary';
import { pauseOf } from './pause';
import { ALL_TRAFFIC } from './plan';
import { areSame, newestSetOf, type Release, type Stage } from './release';
import type { Run } from './run';
import { progressOf, targetServes, weightOf } from './steps';

/** The stages in which the target holds a revision that the primary has yet to take over. */
const NEXT_STATES: Partial<Record<Stage, 'coming' | 'failed'>> = {
  pending: 'coming',
  analysing: 'coming',
  promoting: 'coming',
  outdated: 'coming',
  failed: 'failed',
  stranded: 'failed',
};

/** What a workload's available pods run, if that is known. */
function imagesRunBy(workload: ProviderWorkload, objects: ObjectReader) {
  const { images, replicas, update } = workload.status;
  if (replicas?.ready === 0) return [];
  const sets = objects.replicaSetsOf(workload)?.filter(it => it.available > 0);
  if (sets?.length) return [...new Set(sets.flatMap(it => it.images))];
  return update?.old ? undefined : images;
}

function versionsOf(release: Release): Versions {
  const { stage, server, target, objects } = release;
  const { images, replicas } = target.status;
  const serving = server ? imagesRunBy(server, objects) : [];
  const state = NEXT_STATES[stage];
  if (!state || server === target) return { serving };
  const serves = targetServes(release) && replicas?.ready !== 0;
  if (stage !== 'promoting' && stage !== 'stranded')
    return { serving, next: { images, state, serves } };

  // The primary has been given the new revision too.
  const newest = server && newestSetOf(server, objects);
  const older = (server && objects.replicaSetsOf(server))?.filter(
    it => it.available > 0 && it.uid !== newest?.uid,
  );
  if (!newest || !older || !areSame(newest.images, images))
    return { serving, next: { images, state, serves: serves || undefined } };
  if (older.length === 0 && newest.available > 0) return { serving: images };
  return {
    serving: [...new Set(older.flatMap(it => it.images))],
    next: { images, state, serves: serves || newest.available > 0 },
  };
}

function sideOf(
  workload: ProviderWorkload,
  objects: ObjectReader,
): RolloutSide {
  const { images, replicas = { ready: 0, desired: 0 } } = workload.status;
  return {
    hash: newestSetOf(workload, objects)?.hash ?? workload.name,
    images,
    replicas: { available: replicas.ready, desired: replicas.desired },
  };
}

function sidesOf({ canary, stage, primary, target, objects }: Release) {
  const stable = primary && sideOf(primary, objects);
  const next = NEXT_STATES[stage] && sideOf(target, objects);
  return canary.plan.strategy === 'blue-green'
    ? { stable, active: stable, preview: next }
    : { stable, canary: next };
}

const isPromoted = ({ stage }: Release) =>
  stage === 'settled' || stage === 'reverted';

function trafficOf(release: Release): CanaryWeight | undefined {
  const { canary, stage } = release;
  if (canary.plan.strategy !== 'canary') return undefined;
  if (['initializing', 'terminating', 'unknown'].includes(stage))
    return undefined;
  const isDone = isPromoted(release) || stage === 'finalising';
  // Flagger reports a weight only once the router has taken it.
  const actual = isDone ? ALL_TRAFFIC : weightOf(release);
  return { target: actual, actual, max: ALL_TRAFFIC, basis: 'traffic' };
}

function checksOf({ canary, stage }: Release, run: Run) {
  const { plan, checks: names, threshold: limit } = canary;
  if (plan.strategy === 'skipped') return undefined;
  const checks: RolloutChecks = { names, limit, failures: run.failures };
  // A failure resets the count, and a run that has yet to start still has the last one's.
  if (stage === 'pending') return { ...checks, failed: 0 };
  const hasFailed = canary.phase === 'Failed';
  return {
    ...checks,
    failed: hasFailed ? run.failedChecks : canary.failedChecks,
  };
}

function strategyOf({
  plan,
}: Canary): Pick<RolloutProgress, 'strategy' | 'strategyLabel'> {
  switch (plan.strategy) {
    case 'canary':
      return { strategy: 'canary', strategyLabel: 'Canary' };
    case 'a-b':
      return { strategy: 'a-b', strategyLabel: 'A/B test' };
    case 'blue-green':
      return { strategy: 'blue-green', strategyLabel: 'Blue-green' };
    default:
      return { strategy: 'other', strategyLabel: 'Without analysis' };
  }
}

export function readingOf(release: Release, run: Run): RolloutReading {
  const { canary, stage, server, target } = release;
  const desired = target.status.replicas?.desired || 1;
  return {
    images: (server ?? target).status.images,
    replicas: server ? server.status.replicas : { ready: 0, desired },
    update: server?.status.update,
    versions: versionsOf(release),
    rollout: {
      ...strategyOf(canary),
      ...progressOf(release),
      ...sidesOf(release),
      phase: canary.phase ?? 'Pending',
      aborted: ['failed', 'outdated', 'stranded'].includes(stage),
      promoted: isPromoted(release),
      weight: trafficOf(release),
      pause: pauseOf(release, run),
      checks: checksOf(release, run),
    },
  };
}
