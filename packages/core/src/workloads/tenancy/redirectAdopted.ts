import { objectKey, type StringMap } from '../../kubernetes';
import { mayClaim } from '../components/admission';
import { declaredOwner, namespaceKeyOf } from '../components/precedence';
import { isOfWorkload, type Claim } from '../model';
import { kindOfRef } from '../names';
import type { WorkloadSettings } from '../settings';
import type { NameRecords } from './NameRecords';
import type { Selector, Selectors } from './Selectors';
import {
  groupNamedLikeNamespace,
  leadOf,
  tenantOf,
  withoutDoubtfulOwners,
} from './tenant';

/** What becomes of a claim that does not ask for the name that adoption gave it. */
export interface Redirect {
  /** Absent for a workload that a selector finds, since pages show it by that selector. */
  claim?: Claim;
  foundBy?: string;
}

export interface RedirectContext {
  settings: WorkloadSettings;
  records: NameRecords;
  selectors: Selectors;
  labelsOf(claim: Claim): StringMap;
  isGroup(ref: string): boolean;
}

function teamOf(claim: Claim, { settings, isGroup }: RedirectContext) {
  const group = groupNamedLikeNamespace(claim, settings);
  const named = declaredOwner(withoutDoubtfulOwners(claim, isGroup));
  return named ?? (group && isGroup(group) ? group : undefined);
}

/** Anyone can write a selector, so it takes no workload of another team. */
const mayTake = ({ owner }: Selector, claim: Claim, at: RedirectContext) =>
  (teamOf(claim, at) ?? owner) === owner &&
  mayClaim(at.settings.claims, owner, claim.object);

/** The name that each lead had before or, if it is new, that the rest of its service has. */
function keptNames(leads: Claim[], { settings, records }: RedirectContext) {
  const kept = new Map<Claim, string>();
  if (!settings.adoption.keepNames || leads.length === 0) return kept;
  const { entityRef } = leads[0];
  const seats = new Map<Claim, string>();
  // An annotation on the rest of the service is no change "by itself".
  const unnamed = leads.filter(it => it.namedBy !== 'sibling');
  for (const claim of unnamed) {
    const key = objectKey(claim.object);
    const seat = records.seatOf(key);
    // `NameResolution` keeps the names that it gave for taken ones.
    if (seat && kindOfRef(seat) === 'component')
      seats.set(claim, records.get(entityRef)?.moved?.[key] ? entityRef : seat);
  }
  if ([...seats.values()].every(it => it === entityRef)) return kept;

  const teamKey = (it: Claim) => tenantOf(it) ?? it.object.namespace;
  for (const team of Map.groupBy(unnamed, teamKey).values()) {
    const seated = team.filter(it => seats.has(it));
    for (const claim of team) {
      // A job that came first must not name the service.
      const hosts = seated.filter(it => claim.supporting || !it.supporting);
      const usual = hosts.find(it => seats.get(it) === entityRef) ?? hosts[0];
      const twin = seated.find(it => it.object.name === claim.object.name);
      const name = seats.get(claim) ?? seats.get(twin ?? usual);
      if (name && name !== entityRef) kept.set(claim, name);
    }
  }
  return kept;
}

/**
 * Takes the claims that ask for one name, oldest first. An adopted service goes to
 * the registered component that finds it, or else keeps the name that it had.
 *
 * @returns The claims that go elsewhere, by `objectKey`.
 */
export function redirectAdopted(
  claims: Claim[],
  at: RedirectContext,
): Map<string, Redirect> {
  // A Resource always has its instance's name.
  const leads = claims.filter(
    it =>
      it.linkedBy === 'adoption' &&
      !it.follows &&
      kindOfRef(it.entityRef) === 'component',
  );
  const kept = keptNames(leads, at);
  const found = new Map<Claim, Selector>();
  const sought = at.selectors.all.length > 0 ? leads.filter(isOfWorkload) : [];
  for (const claim of sought) {
    const selector = at.selectors
      .matching(claim.object, at.labelsOf(claim))
      .find(it => mayTake(it, claim, at));
    if (selector) found.set(claim, selector);
  }
  const foundIn = new Map(
    Array.from(found, ([claim, it]) => [namespaceKeyOf(claim), it] as const),
  );

  const changes = new Map<string, Partial<Claim>>();
  const redirects = new Map<string, Redirect>();
  for (const lead of leads) {
    const key = objectKey(lead.object);
    const name = kept.get(lead);
    const selector = found.get(lead) ?? foundIn.get(namespaceKeyOf(lead));
    // The team's workload of that very name is a full placement.
    const isMember =
      selector?.entityRef === (name ?? lead.entityRef) && teamOf(lead, at);
    if (selector && !isMember && mayTake(selector, lead, at)) {
      const { entityRef, owner: host } = selector;
      changes.set(key, { entityRef, namedBy: 'found', guest: true, host });
    } else if (name) changes.set(key, { entityRef: name, namedBy: 'kept' });
  }
  for (const claim of claims) {
    const key = objectKey(claim.object);
    const change = changes.get(leadOf(claim));
    if (!change) continue;
    // Pages do not show by selector what has another owner's label.
    const isFound =
      change.guest &&
      isOfWorkload(claim) &&
      (declaredOwner(claim) ?? change.host) === change.host &&
      at.selectors
        .matching(claim.object, at.labelsOf(claim))
        .some(it => it.entityRef === change.entityRef);
    redirects.set(
      key,
      isFound
        ? { foundBy: change.entityRef }
        : {
            claim: {
              ...claim,
              ...change,
              follows: change.guest ? undefined : claim.follows,
            },
          },
    );
  }
  return redirects;
}
