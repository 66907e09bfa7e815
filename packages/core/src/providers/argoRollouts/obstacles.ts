import type { RolloutAction } from '@capstan-gitops/backstage-plugin-capstan-common';
import { sumOf, type ReplicaSet } from '../../kubernetes';
import type { RolloutState } from './state';

export interface ActionContext {
  /** The Rollout's. Absent when they cannot be read. */
  replicaSets?: readonly ReplicaSet[];
  /** Whether Capstan is set up to patch nothing but the status. */
  isStatusOnly?: boolean;
}

type Obstacle = (
  rollout: RolloutState,
  sets: readonly ReplicaSet[],
) => string | undefined;

const setOf = (sets: readonly ReplicaSet[], hash: string | undefined) =>
  sets.find(set => set.hash === hash);

function isWithinRollbackWindow(
  { currentHash, stableHash, rollbackWindow }: RolloutState,
  sets: readonly ReplicaSet[],
): boolean {
  const from = setOf(sets, currentHash)?.createdAt;
  const to = setOf(sets, stableHash)?.createdAt;
  if (!from || !to || from >= to) return false;
  const between = sets.filter(it => from < it.createdAt && it.createdAt < to);
  return between.length < rollbackWindow;
}

/** The controller moves a blue-green's active Service, either way, only while this is false. */
function lacksNewPods(rollout: RolloutState, sets: readonly ReplicaSet[]) {
  const set = setOf(sets, rollout.currentHash);
  return (
    rollout.strategy === 'blue-green' &&
    set !== undefined &&
    set.available < set.desired
  );
}

const OBSTACLES: Partial<Record<RolloutAction, Obstacle>> = {
  promote: (rollout, sets) =>
    lacksNewPods(rollout, sets)
      ? 'The preview cannot be promoted until all its pods are available.'
      : undefined,

  abort(rollout, sets) {
    if (isWithinRollbackWindow(rollout, sets))
      return 'Argo Rollouts does not abort a rollback within the rollbackWindow. Deploy the version that you want instead.';
    return rollout.activeHash === rollout.currentHash &&
      lacksNewPods(rollout, sets)
      ? 'An abort would not move the traffic back while the new revision lacks pods. Deploy the previous version instead.'
      : undefined;
  },

  retry(rollout, sets) {
    const set = setOf(sets, rollout.currentHash);
    const awaitsScaleDown = set
      ? set.desired > 0 && set.scaleDownAt !== undefined
      : rollout.updated > 0;
    return rollout.strategy === 'blue-green' && awaitsScaleDown
      ? 'It can be retried once the aborted pods are gone. Until then, Argo Rollouts would give them all traffic at once.'
      : undefined;
  },

  pause: (rollout, sets) =>
    isWithinRollbackWindow(rollout, sets)
      ? 'A pause does not hold a rollback within the rollbackWindow.'
      : undefined,

  restart({ desired, restartsAtOnce }, sets) {
    const wanted = Math.max(desired, sumOf(sets, 'desired'));
    return sets.length > 0 &&
      wanted - sumOf(sets, 'available') >= restartsAtOnce
      ? 'Argo Rollouts restarts no pod while so many are unavailable.'
      : undefined;
  },
};

/** Why an action that applies would be accepted by the controller, but not have its effect. */
export function obstacleTo(
  action: RolloutAction,
  rollout: RolloutState,
  { replicaSets = [], isStatusOnly }: ActionContext,
): string | undefined {
  if (rollout.isInvalid)
    return 'Argo Rollouts carries out no action until the spec is valid.';
  if (isStatusOnly && rollout.pausedByPerson)
    return 'It must be resumed first, which capstan.rollouts.actions.allow leaves to other tools.';
  return OBSTACLES[action]?.(rollout, replicaSets);
}
