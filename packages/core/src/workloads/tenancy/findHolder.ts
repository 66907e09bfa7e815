import type { Entity } from '@backstage/catalog-model';
import { admitClaims } from '../components/admission';
import { ownerOf } from '../entities/facts';
import type { Claim } from '../model';
import type { WorkloadSettings } from '../settings';
import type { Holder, Occupancy } from './holders';
import type { Registered, Tenure } from './model';
import type { Sides } from './sides';
import { sharedWithOf } from './declaredOwnership';

/** Everything that may be using one entity name. */
export interface NameUse {
  registered?: Registered;
  claims: Claim[];
  /** The entity that workloads provide. For a further entity in a catalog-info file, `broughtBy` named the file. */
  entity?: Entity;
  broughtBy?: Claim;
  /** Set when a source other than the caller has the name. */
  occupancy?: Occupancy;
  tenure?: Tenure;
}

export function findHolder(
  { registered, entity, broughtBy, occupancy, tenure, ...use }: NameUse,
  sides: Sides,
  settings: WorkloadSettings,
): Holder | undefined {
  const defined = registered?.owner ?? (entity && ownerOf(entity));
  const { owner, ...admitted } = admitClaims(use.claims, settings, defined);
  const claims = admitted.claims.filter(claim => !claim.partner);
  const members = sides.ofClaims(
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
  if (occupancy) {
    const sharedWith = occupancy.members.flatMap(it => it.sharedWith ?? []);
    return { owner: occupancy.owner, members: occupancy.members, sharedWith };
  }
  const { holder, owner: formerOwner = holder } = tenure ?? {};
  if (!formerOwner) return undefined;
  return {
    owner: formerOwner,
    members: holder ? [{ namespace: '', tenant: holder }] : [],
    sharedWith: [],
    isAway: true,
  };
}
