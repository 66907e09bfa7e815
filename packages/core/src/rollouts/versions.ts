import type { Versions } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Workload } from '../workloads/model';
import { UNOBSERVED } from '../workloads/status';
import type { ReplicaSet } from '../kubernetes/replicaSets';
import { newestFirst } from './revisions';
import { isPromoted, type RolloutState } from './state';

type Subject = Pick<Workload, 'status' | 'rollout'>;

/** Whether a revision's available pods get any traffic. */
function getsTraffic({ hash }: ReplicaSet, rollout?: RolloutState): boolean {
  if (rollout?.strategy === 'blue-green') return hash === rollout.activeHash;
  if (!rollout?.weight?.hasRouter) return true;
  const { routing, max } = rollout.weight;
  if (!routing) return hash === rollout.stableHash;
  const { canary, canaryHash = rollout.currentHash } = routing;
  return (
    (hash === canaryHash && canary > 0) ||
    (hash === rollout.stableHash && canary < max)
  );
}

function stateOfNext({ status, rollout }: Subject) {
  if (rollout?.aborted || status.health === 'degraded') return 'failed';
  return status.update?.desired === 0 ? 'idle' : 'coming';
}

function byReplicaSets(
  workload: Subject,
  images: string[],
  sets: readonly ReplicaSet[],
): Versions {
  const { rollout } = workload;
  const newest = rollout
    ? sets.find(({ hash }) => hash === rollout.currentHash)
    : sets.toSorted(newestFirst)[0];
  // The spec can be ahead of the controller, as it is while a Deployment is paused.
  const wanted = String(newest?.images) === String(images) ? newest : undefined;
  const serving = sets.filter(
    it => it.available > 0 && getsTraffic(it, rollout),
  );
  const others = serving.filter(it => it !== wanted);
  const serves = others.length < serving.length;
  const isTakenBack = rollout?.aborted && !isPromoted(rollout);
  if (serves && others.length === 0 && !isTakenBack) return { serving: images };
  return {
    serving: [...new Set(others.flatMap(it => it.images))],
    next: { images, state: stateOfNext(workload), serves },
  };
}

/** The counts tell whether older pods are left, but not what they run. */
function byCounts(workload: Subject, images: string[]): Versions {
  const { status, rollout } = workload;
  const state = stateOfNext(workload);
  if (status.replicas?.ready === 0)
    return { serving: [], next: { images, state, serves: false } };
  const isThrough = rollout
    ? status.health === 'healthy'
    : status.update?.old === 0 && status.message !== UNOBSERVED;
  return isThrough ? { serving: images } : { next: { images, state } };
}

/**
 * What a workload serves, beside what its spec asks for. Nothing for a kind
 * that keeps no pods running, such as a CronJob.
 *
 * @param images - Those of its pod template, its own or borrowed.
 * @public
 */
export function versionsOf(
  workload: Subject,
  images: string[],
  replicaSets?: readonly ReplicaSet[],
): Versions | undefined {
  if (!workload.status.update) return undefined;
  return replicaSets?.length
    ? byReplicaSets(workload, images, replicaSets)
    : byCounts(workload, images);
}
