import type {
  Revision,
  RevisionRole,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { byNewestRevision, type ReplicaSet } from '../kubernetes';

const MAX_PAST_REVISIONS = 20;

/**
 * A workload's history, newest first.
 *
 * @param rolesOf - Default: the newest revision is `current`.
 */
export function revisionsOf(
  replicaSets: readonly ReplicaSet[],
  rolesOf?: (set: ReplicaSet) => RevisionRole[],
): Revision[] {
  return replicaSets
    .toSorted(byNewestRevision)
    .map((set, index): Revision => {
      const plainRoles: RevisionRole[] = index === 0 ? ['current'] : [];
      return {
        name: set.name,
        number: set.revision,
        hash: set.hash,
        roles: rolesOf?.(set) ?? plainRoles,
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
