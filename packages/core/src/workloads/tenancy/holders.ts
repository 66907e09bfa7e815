import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { isProtected, mayClaim } from '../components/admission';
import { parseName } from '../names';
import type { ClaimRule } from '../settings';
import type { Reservation } from './model';
import type { Side } from './sides';

/**
 * Who has an entity's name.
 *
 * @public
 */
export interface Holder {
  owner?: string;
  /** Those whose objects make the entity. */
  members: Side[];
  sharedWith: string[];
  /** Set when an object without a team may join merely by having the name. */
  isOpen?: boolean;
  /** Set while the name only waits for its team to come back. */
  isAway?: boolean;
}

/**
 * A name that operators or microfrontends have. It is stored, so a change of its
 * shape needs a migration.
 *
 * @public
 */
export interface Occupancy {
  owner: string;
  members: Side[];
  /** The keys of what has the name, the earliest first. */
  seats: string[];
}

/**
 * What operators and microfrontends must know to keep off other teams' entities.
 *
 * @public
 */
export interface NameKnowledge {
  /** Who has a name, apart from the feature that asks. */
  holderOf(entityRef: string): Holder | undefined;
  /** See `Sides.of`. */
  sideOf(
    object: Pick<ObjectRef, 'cluster' | 'namespace'>,
    own?: { owner?: string; sharedWith?: string[] },
    wanted?: string,
  ): Side;
  /** The names that the feature had before. */
  occupied: ReadonlyMap<string, Occupancy>;
}

/**
 * Whether an object is of the team that has a name.
 *
 * @public
 */
export function isOfTeam(side: Side, { owner, members }: Holder): boolean {
  const { namespace, tenant, voice = tenant } = side;
  const isBeside = (it: Side) => namespace !== '' && it.namespace === namespace;
  if (!tenant) return members.some(isBeside);
  return (
    (tenant === owner && voice === owner) ||
    members.some(
      it =>
        (it.tenant ? it.tenant === tenant : isBeside(it)) &&
        // In a Namespace that its owner shares out, objects tell their teams apart themselves.
        [tenant, it.voice ?? voice, owner].includes(voice),
    )
  );
}

/**
 * Whether an object may add to an entity.
 *
 * @param isMeant - Whether it chose the entity, and does not merely have its name.
 * @public
 */
export function mayAddTo(
  holder: Holder,
  { cluster, side }: { cluster: string; side: Side },
  rules: ClaimRule[],
  isMeant: boolean,
): boolean {
  const { owner, sharedWith, isOpen = false } = holder;
  const { namespace, tenant, voice } = side;
  if (namespace && isProtected(rules, owner))
    return mayClaim(rules, owner, { cluster, namespace, kind: '', name: '' });
  if (isOfTeam(side, holder)) return true;
  // What nobody owns is taken at its word.
  if (!tenant) return isMeant || isOpen;
  return (
    sharedWith.includes(tenant) &&
    [voice, ...(side.sharedWith ?? [])].includes(owner)
  );
}

/**
 * What workloads and their files must respect of a name. One that no team has
 * goes to the first team that asks, as it does among workloads.
 *
 * @public
 */
export function reservationOf({
  owner,
  members,
}: Occupancy): Reservation | undefined {
  if (!members.some(it => it.tenant)) return undefined;
  const others = members.filter(it => it.namespace && it.tenant !== owner);
  return { owner, namespaces: [...new Set(others.map(it => it.namespace))] };
}

/**
 * The first of the names that is free or its own team's, and should all be taken,
 * the last with a number. One that has come free does not replace the one that it has.
 */
export function chooseName(
  names: string[],
  isSeatedOn: (ref: string) => boolean,
  stateOf: (ref: string) => 'free' | 'own' | 'taken',
): string {
  const seat = names.findIndex(
    ref => isSeatedOn(ref) && stateOf(ref) !== 'taken',
  );
  const chosen = names.find((ref, at) => {
    const state = stateOf(ref);
    return state === 'own' || (state === 'free' && at >= seat);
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
