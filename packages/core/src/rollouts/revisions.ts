import type {
  Revision,
  RevisionRole,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { compareText } from '../kubernetes';
import type { ReplicaSet } from '../kubernetes/replicaSets';
import type { RolloutState } from './state';

const MAX_PAST_REVISIONS = 20;

export function newestFirst(
  a: { revision?: number; createdAt?: string; name: string },
  b: typeof a,
): number {
  return (
    (b.revision ?? 0) - (a.revision ?? 0) ||
    compareText(b.createdAt ?? '', a.createdAt ?? '') ||
    compareText(b.name, a.name)
  );
}

function rolesOf({ hash }: ReplicaSet, rollout: RolloutState): RevisionRole[] {
  if (!hash) return [];
  const roles: RevisionRole[] = hash === rollout.stableHash ? ['stable'] : [];
  if (rollout.strategy === 'blue-green') {
    if (hash === rollout.activeHash) roles.push('active');
    else if (hash === rollout.previewHash) roles.push('preview');
  } else if (hash === rollout.currentHash && roles.length === 0) {
    roles.push(rollout.strategy === 'canary' ? 'canary' : 'current');
  }
  return roles;
}

/**
 * The history of a Rollout or, without one, of a Deployment.
 *
 * @public
 */
export function revisionsOf(
  replicaSets: readonly ReplicaSet[],
  rollout?: RolloutState,
): Revision[] {
  return replicaSets
    .toSorted(newestFirst)
    .map((set, index): Revision => {
      const plainRoles: RevisionRole[] = index === 0 ? ['current'] : [];
      return {
        name: set.name,
        number: set.revision,
        hash: set.hash,
        roles: rollout ? rolesOf(set, rollout) : plainRoles,
        images: set.images,
        replicas: { available: set.available, desired: set.desired },
        // Nothing records when a ReplicaSet was brought back.
        createdAt: set.earlierRevision ? undefined : set.createdAt,
        rollbackTo: set.earlierRevision,
        scaleDownAt: set.desired > 0 ? set.scaleDownAt : undefined,
      };
    })
    .filter(
      ({ roles, replicas }, index) =>
        index < MAX_PAST_REVISIONS || roles.length > 0 || replicas.desired > 0,
    );
}
