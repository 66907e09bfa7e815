import { objectKey } from '../../kubernetes';
import { isProtected, ruleCovers } from '../components/admission';
import { declaredOwner, siteOf } from '../components/precedence';
import type { Claim } from '../model';
import { parseOwner } from '../names';
import type { WorkloadSettings } from '../settings';
import type { TenantSource } from './model';

/**
 * The team that an object belongs to: its Namespace's owner. A Namespace
 * without one is shared, and what is in it is taken at its word.
 *
 * @public
 */
export function tenantOf({
  tenant,
  own,
  inherited,
}: Pick<Claim, 'tenant' | 'own' | 'inherited'>): string | undefined {
  return tenant ?? inherited.owner ?? own.owner;
}

/**
 * The claims that belong on an owner's entity whoever else has one, for use
 * until the name is settled against that entity.
 *
 * @public
 */
export function vouchedFor(
  owner: string | undefined,
  claims: Claim[],
): Claim[] {
  return claims.filter(claim => (tenantOf(claim) ?? owner) === owner);
}

/**
 * The Group that owns a claim's Namespace by having its name, should the
 * catalog hold it.
 *
 * @public
 */
export function namesakeGroupOf(
  { inherited, object }: Pick<Claim, 'inherited' | 'object'>,
  { defaultOwner }: WorkloadSettings,
): string | undefined {
  return inherited.owner || defaultOwner
    ? undefined
    : parseOwner(object.namespace).value;
}

/** A claim, with whose it is. */
export interface Party {
  claim: Claim;
  key: string;
  tenant?: string;
  source: TenantSource;
  /** The owner that it, or a workload of the component beside it, names. Else its tenant. */
  voice?: string;
  /** Set when only its file could say whose it is, and that has not said. */
  isUnsure?: boolean;
}

/** Takes the claims on one name, oldest first. */
export function partiesOf(
  claims: Claim[],
  settings: WorkloadSettings,
  isGroup: (ref: string) => boolean,
): Party[] {
  const rules = settings.claims;
  const namedAt = new Map<string, string>();
  for (const claim of claims.toReversed())
    if (claim.own.owner) namedAt.set(siteOf(claim), claim.own.owner);

  return claims.map(claim => {
    const named = claim.own.owner ?? namedAt.get(siteOf(claim));
    const declared = declaredOwner(claim);
    const ruled = rules.find(
      rule =>
        (declared ?? rule.owner) === rule.owner &&
        ruleCovers(rule, claim.object),
    )?.owner;
    const namesake = namesakeGroupOf(claim, settings);
    const ofNamespace =
      ruled ??
      claim.inherited.owner ??
      (namesake && !isProtected(rules, namesake) && isGroup(namesake)
        ? namesake
        : undefined);
    const tenant = ofNamespace ?? named ?? claim.tenant;
    const bySelf = tenant ? 'workload' : 'nobody';
    return {
      claim,
      key: objectKey(claim.object),
      tenant,
      source: ofNamespace ? 'namespace' : bySelf,
      voice: named ?? tenant,
    };
  });
}
