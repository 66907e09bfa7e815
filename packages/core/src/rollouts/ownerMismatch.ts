import type { Entity } from '@backstage/catalog-model';
import {
  isKind,
  type Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { declaredOwner } from '../workloads/components/precedence';
import { ownerOf } from '../workloads/entities/facts';
import type { Claim } from '../workloads/model';
import { responsibleOwnerOf } from './rightToAct';

/**
 * One problem for each Rollout that names or inherits another owner than the one
 * that a catalog-info file gives its entity, as after a handover that is half done.
 */
export function ownerMismatches(
  entity: Entity,
  claims: Claim[],
  annotationPrefix: string,
): Problem[] {
  const defined = ownerOf(entity);
  // A disagreement among the workloads themselves is reported as a conflict already.
  if (!defined || claims.some(claim => declaredOwner(claim) === defined))
    return [];
  const annotation = `${annotationPrefix}/owner`;
  return claims.flatMap((claim): Problem | [] => {
    const { object, entityRef, own } = claim;
    const owner = declaredOwner(claim);
    if (!isKind(object, 'Rollout') || claim.partner) return [];
    if (!owner || owner === defined) return [];
    const source = own.owner ? 'the Rollout' : 'its Namespace';
    const effect =
      responsibleOwnerOf(entity, { owner, claim }) === defined
        ? `${defined} is notified and may act on it, since it names that owner's file.`
        : `So only ${owner} is notified, and may act on it.`;
    const place = own.owner ? 'the Rollout' : 'the Rollout or its Namespace';
    return {
      type: 'conflict',
      object,
      entityRef,
      annotation,
      message: `${entityRef} belongs to ${defined}, but ${source} says ${owner}. ${effect}`,
      fix: `Set ${annotation} to ${defined} on ${place}, or change the owner in the catalog-info file.`,
    };
  });
}
