import type { ClaimRule } from '../../workloads/settings';
import {
  isOfTeam,
  mayAddTo,
  type Holder,
  type NameKnowledge,
} from '../../workloads/tenancy/holders';
import type { CrdUse } from '../entities/remember';
import { mayUse } from './InstanceIndex';

/** @public */
export interface AdmittedUse extends CrdUse {
  /** Set when the instance is a team's, and is not beside the workload. */
  tenant?: string;
}

/**
 * Gives nothing for an instance of another team than the component's.
 *
 * @param holder - Absent while the catalog has no such component.
 * @public
 */
export function admitUse(
  use: CrdUse,
  { entityRef, holder }: { entityRef: string; holder: Holder | undefined },
  names: Pick<NameKnowledge, 'sideOf'>,
  rules: ClaimRule[],
): AdmittedUse | undefined {
  const { cluster, namespace, via, requested, team, sharedWith } = use;
  if (!mayUse(rules, holder?.owner, use)) return undefined;
  if (via?.namespace === namespace) return use;
  const own = { owner: team, sharedWith };
  // An administrator made what is cluster-scoped, but only its owner tells namesakes apart.
  if (!namespace && !team) return requested ? undefined : use;
  const side = names.sideOf(use, own, requested ?? entityRef);
  const isAdmitted =
    !holder ||
    (requested
      ? isOfTeam(side, holder)
      : mayAddTo(holder, { cluster, side }, rules, true));
  return isAdmitted ? { ...use, tenant: side.tenant } : undefined;
}
