import type { Entity } from '@backstage/catalog-model';
import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { admitClaims, isProtected, mayClaim } from '../components/admission';
import { ownerOf } from '../entities/facts';
import type { Claim } from '../model';
import { parseName } from '../names';
import type { ClaimRule, WorkloadSettings } from '../settings';
import { sharedWithOf } from './declaredOwnership';
import type { NameRecord, Registered, Reservation } from './model';
import type { ObjectTeam, TeamFinder } from './TeamFinder';

/** The team that has an entity's name. */
export interface OwningTeam {
  owner?: string;
  /** The teams of the objects that make the entity. */
  members: ObjectTeam[];
  sharedWith: string[];
  /** Set when an object without a team may join merely by having the name. */
  isOpen?: boolean;
  /** Set while the team's objects are gone, and the name is kept for their return. */
  isVacant?: boolean;
}

/**
 * A name that operators or microfrontends have. It is stored, so a change of its
 * shape needs a migration.
 */
export interface NameAssignment {
  owner: string;
  members: ObjectTeam[];
  /** The keys of the objects that have the name, the earliest first. */
  seats: string[];
}

/** What operators and microfrontends must know to leave other teams' entities alone. */
export interface NameKnowledge {
  /** The team that has a name through any source but the caller. */
  owningTeamOf(entityRef: string): OwningTeam | undefined;
  /** See `TeamFinder.of`. */
  teamOf(
    object: Pick<ObjectRef, 'cluster' | 'namespace'>,
    own?: { owner?: string; sharedWith?: string[] },
    wanted?: string,
  ): ObjectTeam;
  /** The names that the caller had before. */
  previous: ReadonlyMap<string, NameAssignment>;
}

/** Whether an object is of the team that has a name. */
export function isOfTeam(
  team: ObjectTeam,
  { owner, members }: OwningTeam,
): boolean {
  const { namespace, tenant, voice = tenant } = team;
  const isBeside = (it: ObjectTeam) =>
    namespace !== '' && it.namespace === namespace;
  if (!tenant) return members.some(isBeside);
  return (
    (tenant === owner && voice === owner) ||
    members.some(
      it =>
        (it.tenant ? it.tenant === tenant : isBeside(it)) &&
        // Several teams can share one owner's Namespace. Their objects then name their own owners.
        [tenant, it.voice ?? voice, owner].includes(voice),
    )
  );
}

/**
 * Whether an object may add to an entity.
 *
 * @param isMeant - Whether an annotation names the entity, as opposed to a mere match of names.
 */
export function mayAddTo(
  owningTeam: OwningTeam,
  { cluster, team }: { cluster: string; team: ObjectTeam },
  rules: ClaimRule[],
  isMeant: boolean,
): boolean {
  const { owner, sharedWith, isOpen = false } = owningTeam;
  const { namespace, tenant, voice } = team;
  if (namespace && isProtected(rules, owner))
    return mayClaim(rules, owner, { cluster, namespace, kind: '', name: '' });
  if (isOfTeam(team, owningTeam)) return true;
  // An object without a team cannot be shown to be another team's.
  if (!tenant) return isMeant || isOpen;
  return (
    sharedWith.includes(tenant) &&
    [voice, ...(team.sharedWith ?? [])].includes(owner)
  );
}

/**
 * Keeps other teams' workloads and files from a name. A name without a team is not
 * reserved: it goes to the first team that asks.
 */
export function reservationOf({
  owner,
  members,
}: NameAssignment): Reservation | undefined {
  if (!members.some(it => it.tenant)) return undefined;
  const others = members.filter(it => it.namespace && it.tenant !== owner);
  return { owner, namespaces: [...new Set(others.map(it => it.namespace))] };
}

/**
 * Picks the first name that is free or the team's own; if all are taken, the last
 * with a number. An object keeps its name when a better one comes free.
 */
export function chooseName(
  names: string[],
  hadName: (ref: string) => boolean,
  stateOf: (ref: string) => 'free' | 'own' | 'taken',
): string {
  const previousAt = names.findIndex(
    ref => hadName(ref) && stateOf(ref) !== 'taken',
  );
  const chosen = names.find((ref, at) => {
    const state = stateOf(ref);
    return state === 'own' || (state === 'free' && at >= previousAt);
  });
  if (chosen) return chosen;
  for (let count = 2; ; count++) {
    const ref = withSuffix(names[names.length - 1], String(count));
    if (stateOf(ref) !== 'taken') return ref;
  }
}

export function withSuffix(ref: string, suffix: string): string {
  const at = ref.indexOf('/') + 1;
  return `${ref.slice(0, at)}${parseName(`${ref.slice(at)}-${suffix}`).value}`;
}

/** Everything that may be using one entity name. */
interface NameUse {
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
