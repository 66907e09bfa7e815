import {
  ANNOTATION_LOCATION,
  ANNOTATION_ORIGIN_LOCATION,
  stringifyEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import { ownerOf } from '../workloads/entities/facts';
import type { Claim } from '../workloads/model';

/** The origin of every entity that Capstan provides. The catalog sets that of all others. */
const PROVIDED = 'capstan:clusters';

/**
 * What a placement says about who owns it.
 *
 * @public
 */
export interface Stewardship {
  /** Its own owner, else its Namespace's. */
  owner?: string;
  /** Absent for a workload that only a selector finds. */
  claim?: Claim;
  /** Whether its Namespace is known as it is now. */
  knowsNamespace: boolean;
}

/** Whether the entity is read from the file that the placement itself names. */
function isFromOwnFile(entity: Entity, claim: Claim | undefined): boolean {
  const catalogUrl = claim?.own.catalogUrl ?? claim?.inherited.catalogUrl;
  return (
    catalogUrl !== undefined &&
    claim?.entityRef === stringifyEntityRef(entity) &&
    entity.metadata.annotations?.[ANNOTATION_LOCATION] === `url:${catalogUrl}`
  );
}

/**
 * Whether the placement has itself put its trust in the entity's owner. Anyone can
 * register a selector, or the name under which a workload happens to be adopted.
 */
function vouchesForOwner(entity: Entity, claim: Claim | undefined): boolean {
  if (isFromOwnFile(entity, claim)) return true;
  if (claim?.entityRef !== stringifyEntityRef(entity) || claim.guest)
    return false;
  const origin = entity.metadata.annotations?.[ANNOTATION_ORIGIN_LOCATION];
  return (
    (origin !== PROVIDED && claim.linkedBy === 'annotation') ||
    ownerOf(entity) === claim.defaults.owner
  );
}

/**
 * Who answers for a placement. The owner in the file that it names comes
 * before one that it only inherits, so a component is handed over in Git.
 *
 * @public
 */
export function stewardOf(
  entity: Entity,
  { owner, claim }: Pick<Stewardship, 'owner' | 'claim'>,
): string | undefined {
  return !claim?.own.owner && isFromOwnFile(entity, claim)
    ? (ownerOf(entity) ?? owner)
    : (owner ?? ownerOf(entity));
}

/**
 * Tells a person whom to turn to.
 *
 * @public
 */
export function askOwner(owner: string): string {
  const name = owner.replace(/^\w+:(default\/)?/, '');
  return `Ask its owner, ${name}, to act on this rollout.`;
}

/**
 * Why a user who has the permission on an entity may still not act on one of
 * its placements. Anyone who can deploy can claim a component's name, and
 * perhaps become its owner, so that alone must give no right over the rest.
 *
 * @param ownershipRefs - The user and the user's groups, in lower case.
 * @public
 */
export function refusalToAct(
  entity: Entity,
  { owner, claim, knowsNamespace }: Stewardship,
  ownershipRefs: string[],
  annotationPrefix: string,
): string | undefined {
  if (!claim?.own.owner && !knowsNamespace)
    return "The rollout's Namespace cannot be read now, so its owner is not known.";
  if (owner) {
    const steward = stewardOf(entity, { owner, claim }) ?? owner;
    return [owner, steward].some(it => ownershipRefs.includes(it))
      ? undefined
      : askOwner(steward);
  }
  return vouchesForOwner(entity, claim)
    ? undefined
    : `The rollout names no owner, and the owner of ${stringifyEntityRef(entity)} gives no right to act on it. Set ${annotationPrefix}/owner on the Rollout or its Namespace.`;
}
