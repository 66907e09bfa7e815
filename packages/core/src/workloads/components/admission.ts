import type {
  ObjectRef,
  Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey } from '../../kubernetes';
import type { Claim } from '../model';
import { matchesPattern } from '../names';
import type { ClaimRule, WorkloadSettings } from '../settings';
import { byAge, declaredOwner, statementsOn } from './precedence';

export function isProtected(
  rules: ClaimRule[],
  owner: string | undefined,
): boolean {
  return rules.some(rule => rule.owner === owner);
}

export function ruleCovers(rule: ClaimRule, object: ObjectRef): boolean {
  return (
    matchesPattern(rule.namespaces, object.namespace) &&
    (rule.clusters?.includes(object.cluster) ?? true)
  );
}

/** Whether `capstan.workloads.claims` lets an object's namespace claim an owner's components. */
export function mayClaim(
  rules: ClaimRule[],
  owner: string | undefined,
  object: ObjectRef,
): boolean {
  const own = rules.filter(rule => rule.owner === owner);
  return own.length === 0 || own.some(rule => ruleCovers(rule, object));
}

export interface Admission {
  /** Oldest first. */
  claims: Claim[];
  /** The claims that are listed as placements, and change nothing else on the entity. */
  guests: Claim[];
  /** Absent when no claim was admitted and nothing defines the component. */
  owner?: string;
  /** One for each claim that was not admitted. */
  problems: Problem[];
}

/** An owner with a claim rule is preferred, so that no other team wins its names by being first. */
function ownerAmong(claims: Claim[], rules: ClaimRule[]): string | undefined {
  const chosen = claims.filter(claim => claim.linkedBy !== 'adoption');
  const owners = [chosen, claims]
    .flatMap(group => statementsOn('owner', group))
    .map(statement => statement.value);
  return (
    owners.find(owner => isProtected(rules, owner)) ??
    owners[0] ??
    [...chosen, ...claims].find(claim =>
      mayClaim(rules, claim.defaults.owner, claim.object),
    )?.defaults.owner ??
    claims[0]?.defaults.owner
  );
}

/**
 * Decides which claims count as placements of their component.
 *
 * @param definedOwner - The full ref of the owner that Git or the catalog gives the component.
 */
export function admitClaims(
  allClaims: Claim[],
  { claims: rules }: WorkloadSettings,
  definedOwner?: string,
): Admission {
  const problems: Problem[] = [];
  const refuse = (
    { object, entityRef }: Claim,
    message: string,
    fix: string,
  ) => {
    problems.push({ type: 'claim-refused', object, entityRef, message, fix });
    return false;
  };
  const permits = (claim: Claim, owner: string | undefined) =>
    mayClaim(rules, owner, claim.object) ||
    refuse(
      claim,
      `This namespace may not claim components of ${owner}, so the workload is not part of ${claim.entityRef}.`,
      'Choose another component name or owner, or have the namespace added to capstan.workloads.claims.',
    );

  const candidates = [...allClaims]
    .sort(byAge)
    .filter(claim => permits(claim, declaredOwner(claim)));
  const members = candidates.filter(claim => !claim.guest);
  const owner = definedOwner ?? ownerAmong(members, rules);

  const admitted = candidates.filter(
    claim =>
      permits(claim, owner) && (!owner || (claim.host ?? owner) === owner),
  );
  const keys = new Set(admitted.map(claim => objectKey(claim.object)));
  const placed = admitted.filter(
    claim => !claim.follows || keys.has(claim.follows),
  );
  const claims = placed.filter(claim => !claim.guest);
  return {
    claims,
    guests: placed.filter(claim => claim.guest),
    owner: claims.length > 0 ? owner : definedOwner,
    problems,
  };
}
