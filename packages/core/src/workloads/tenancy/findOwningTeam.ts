import type { Entity } from '@backstage/catalog-model';
import { admitClaims } from '../components/admission';
import { ownerOf } from '../entities/facts';
import type { Claim } from '../model';
import type { WorkloadSettings } from '../settings';
import type { OwningTeam, NameAssignment } from './owningTeam';
import type { Registered, NameRecord } from './model';
import type { TeamFinder } from './TeamFinder';
import { sharedWithOf } from './declaredOwnership';

/** Everything that may be using one entity name. */
export interface NameUse {
  registered?: Registered;
  claims: Claim[];
  /** The entity that workloads provide. For a further entity in a catalog-info file, `broughtBy` named the file. */
  entity?: Entity;
  broughtBy?: Claim;
  /** Set when a source other than the caller has the name. */
  assignment?: NameAssignment;
  nameRecord?: NameRecord;
}

export function findOwningTeam(
  { registered, entity, broughtBy, assignment, nameRecord, ...use }: NameUse,
  teams: TeamFinder,
  settings: WorkloadSettings,
): OwningTeam | undefined {
  const defined = registered?.owner ?? (entity && ownerOf(entity));
  const { owner, ...admitted } = admitClaims(use.claims, settings, defined);
  const claims = admitted.claims.filter(claim => !claim.partner);
  const members = teams.ofClaims(
    broughtBy && !registered ? [...claims, broughtBy] : claims,
  );
  if (registered) {
    const { sharedWith } = registered;
    return { owner, members, sharedWith, isOpen: members.length === 0 };
  }
  if (members.length > 0) {
    const sharedWith = [
      ...claims.flatMap(claim => claim.own.sharedWith ?? []),
      ...(entity ? sharedWithOf(entity, settings.annotationPrefix) : []),
    ];
    return { owner, members, sharedWith };
  }
  if (assignment) {
    const sharedWith = assignment.members.flatMap(it => it.sharedWith ?? []);
    return { owner: assignment.owner, members: assignment.members, sharedWith };
  }
  const { holder, owner: formerOwner = holder } = nameRecord ?? {};
  if (!formerOwner) return undefined;
  return {
    owner: formerOwner,
    members: holder ? [{ namespace: '', tenant: holder }] : [],
    sharedWith: [],
    isVacant: true,
  };
}
