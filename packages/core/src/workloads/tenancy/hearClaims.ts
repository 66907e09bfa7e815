import { mayClaim } from '../components/admission';
import { declaredOwner } from '../components/precedence';
import type { Claim } from '../model';
import type { Circumstances } from './Contest';
import { partiesOf, type Party } from './tenant';
import { wordOf } from './word';

interface Hearing {
  parties: Party[];
  /** Those that have no owner but the one in their own file. */
  pointers: Claim[];
  /** The keys of those that cannot be judged before their file is read. */
  waiting: Set<string>;
}

/** Finds out whose the claims on one name are. Takes them oldest first. */
export function hearClaims(
  claims: Claim[],
  { before = {}, registered, files, settings }: Circumstances,
  isGroup: (ref: string) => boolean,
): Hearing {
  const leads = claims.filter(
    claim =>
      !claim.follows &&
      mayClaim(settings.claims, declaredOwner(claim), claim.object),
  );
  const isFree = !registered && !before.holder && !before.seats;
  const hearing: Hearing = { parties: [], pointers: [], waiting: new Set() };
  for (const [at, party] of partiesOf(leads, settings, isGroup).entries()) {
    const { claim, key, tenant } = party;
    if (tenant || !claim.own.catalogUrl) {
      hearing.parties.push(party);
      continue;
    }
    hearing.pointers.push(claim);
    const { owner, isPending } = wordOf([claim], files, settings);
    const hasPlace =
      (isFree && at === 0) || (before.seats?.[key] ?? before.moved?.[key]);
    if (isPending && !hasPlace) hearing.waiting.add(key);
    else if (!owner) hearing.parties.push({ ...party, isUnsure: true });
    else
      hearing.parties.push({
        claim,
        key,
        tenant: owner,
        voice: owner,
        source: 'workload',
      });
  }
  return hearing;
}
