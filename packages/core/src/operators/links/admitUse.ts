import type { ClaimRule } from '../../workloads/settings';
import {
  isOfTeam,
  mayAddTo,
  type OwningTeam,
  type NameKnowledge,
} from '../../workloads/tenancy/owningTeam';
import type { CrdUse } from '../entities/remember';
import { mayUse } from './InstanceIndex';

export interface AdmittedUse extends CrdUse {
  /** Set when the instance is a team's, and is not beside the workload. */
  tenant?: string;
}

/**
 * Refuses an instance that belongs to another team than the component does.
 *
 * @param holder - Absent while the catalog has no such component.
 */
export function admitUse(
  use: CrdUse,
  { entityRef, holder }: { entityRef: string; holder: OwningTeam | undefined },
  names: Pick<NameKnowledge, 'teamOf'>,
  rules: ClaimRule[],
): AdmittedUse | undefined {
  const { cluster, namespace, via, requested, team, sharedWith } = use;
  if (!mayUse(rules, holder?.owner, use)) return undefined;
  if (via?.namespace === namespace) return use;
  const own = { owner: team, sharedWith };
  // A cluster-scoped instance is trusted, but without an owner it cannot choose between components of one name.
  if (!namespace && !team) return requested ? undefined : use;
  const instanceTeam = names.teamOf(use, own, requested ?? entityRef);
  const isAdmitted =
    !holder ||
    (requested
      ? isOfTeam(instanceTeam, holder)
      : mayAddTo(holder, { cluster, team: instanceTeam }, rules, true));
  return isAdmitted ? { ...use, tenant: instanceTeam.tenant } : undefined;
}
