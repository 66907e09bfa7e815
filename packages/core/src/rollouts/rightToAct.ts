import {
  ANNOTATION_LOCATION,
  stringifyEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import { ownerOf } from '../workloads/entities/facts';
import { isProvidedByCapstan } from '../workloads/entities/origin';
import type { Claim } from '../workloads/model';

/** What a placement says about who owns it. */
export interface PlacementOwnership {
  /** The workload's kind, for messages. */
  kind: string;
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
 * Whether the workload itself chose this entity, and so its owner. A selector or an
 * adopted name does not count, since anyone can register an entity that matches those.
 */
export function choseEntity(entity: Entity, claim: Claim | undefined): boolean {
  if (isFromOwnFile(entity, claim)) return true;
  if (claim?.entityRef !== stringifyEntityRef(entity) || claim.guest)
    return false;
  return (
    (!isProvidedByCapstan(entity) && claim.linkedBy === 'annotation') ||
    ownerOf(entity) === claim.defaults.owner
  );
}

/**
 * The team that is responsible for a placement. The owner in the file that the workload
 * names comes before its Namespace's, so that a component can be handed over in Git.
 */
export function responsibleOwnerOf(
  entity: Entity,
  { owner, claim }: Pick<PlacementOwnership, 'owner' | 'claim'>,
): string | undefined {
  return !claim?.own.owner && isFromOwnFile(entity, claim)
    ? (ownerOf(entity) ?? owner)
    : (owner ?? ownerOf(entity));
}

/** A team's ref as people say it. */
export const shortOwner = (owner: string) =>
  owner.replace(/^\w+:(default\/)?/, '');

/** Tells a person who may not act whom to ask. */
export function askOwner(owner: string, subject = 'rollout'): string {
  const name = shortOwner(owner);
  return subject === 'logs'
    ? `Only its owner, ${name}, may read this workload's logs.`
    : `Ask its owner, ${name}, to act on this ${subject}.`;
}

/**
 * Why a user who has the permission on an entity may still not act on one of
 * its placements. Anyone who can deploy can claim a component's name, and
 * perhaps become its owner, so owning the entity gives no right over others' workloads.
 *
 * @param ownershipRefs - The user and the user's groups, in lower case.
 * @param subject - What the user would act on, for messages.
 */
export function refusalToAct(
  entity: Entity,
  { kind, owner, claim, knowsNamespace }: PlacementOwnership,
  ownershipRefs: string[],
  annotationPrefix: string,
  subject = 'rollout',
): string | undefined {
  const noun = subject === 'rollout' ? subject : 'workload';
  if (!claim?.own.owner && !knowsNamespace)
    return `The ${noun}'s Namespace cannot be read now, so its owner is not known.`;
  if (owner) {
    const responsible = responsibleOwnerOf(entity, { owner, claim }) ?? owner;
    return [owner, responsible].some(it => ownershipRefs.includes(it))
      ? undefined
      : askOwner(responsible, subject);
  }
  const deed = subject === 'logs' ? 'read its logs' : 'act on it';
  return choseEntity(entity, claim)
    ? undefined
    : `The ${noun} names no owner, and the owner of ${stringifyEntityRef(entity)} gives no right to ${deed}. Set ${annotationPrefix}/owner on the ${kind} or its Namespace.`;
}
