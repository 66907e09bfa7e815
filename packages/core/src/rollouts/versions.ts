import type { Versions } from '@capstan-gitops/backstage-plugin-capstan-common';
import { byNewestRevision, type ReplicaSet } from '../kubernetes';
import type { WorkloadStatus } from '../workloads/model';
import { UNOBSERVED } from '../workloads/status';

/** What a rollout provider knows better than the ReplicaSets alone can tell. */
export interface Release {
  newest?: ReplicaSet;
  /** Whether a revision's available pods get any traffic. */
  getsTraffic(set: ReplicaSet): boolean;
  aborted: boolean;
  promoted: boolean;
}

function stateOfNext({ health, update }: WorkloadStatus, release?: Release) {
  if (release?.aborted || health === 'degraded') return 'failed';
  return update?.desired === 0 ? 'idle' : 'coming';
}

function byReplicaSets(
  status: WorkloadStatus,
  sets: readonly ReplicaSet[],
  release?: Release,
): Versions {
  const { images } = status;
  const newest = release ? release.newest : sets.toSorted(byNewestRevision)[0];
  // The spec can be ahead of the controller, as it is while a Deployment is paused.
  const wanted = String(newest?.images) === String(images) ? newest : undefined;
  const serving = sets.filter(
    it => it.available > 0 && (release?.getsTraffic(it) ?? true),
  );
  const others = serving.filter(it => it !== wanted);
  const serves = others.length < serving.length;
  const isTakenBack = release?.aborted && !release.promoted;
  if (serves && others.length === 0 && !isTakenBack) return { serving: images };
  return {
    serving: [...new Set(others.flatMap(it => it.images))],
    next: { images, state: stateOfNext(status, release), serves },
  };
}

/** The counts tell whether older pods are left, but not what they run. */
function byCounts(status: WorkloadStatus, release?: Release): Versions {
  const { images } = status;
  const state = stateOfNext(status, release);
  if (status.replicas?.ready === 0)
    return { serving: [], next: { images, state, serves: false } };
  const isFinished = release
    ? status.health === 'healthy'
    : status.update?.old === 0 && status.message !== UNOBSERVED;
  return isFinished ? { serving: images } : { next: { images, state } };
}

/**
 * What a workload serves, beside what its spec asks for. Nothing for a kind
 * that keeps no pods running, such as a CronJob.
 */
export function versionsOf(
  status: WorkloadStatus,
  replicaSets?: readonly ReplicaSet[],
  release?: Release,
): Versions | undefined {
  if (!status.update) return undefined;
  return replicaSets?.length
    ? byReplicaSets(status, replicaSets, release)
    : byCounts(status, release);
}
