import type { Entity } from '@backstage/catalog-model';
import type { Claim } from '../model';
import { ownerOf } from './facts';

/**
 * Whether a workload that found its name taken points at a definition that is
 * not its team's. To use that would copy another team's entity under a new name.
 */
export function isOthersDefinition(
  entity: Entity,
  pointer: Claim,
  claims: Claim[],
): boolean {
  if (!pointer.requested) return false;
  const teams = claims.flatMap(({ tenant, own, inherited, defaults }) => [
    tenant,
    own.owner,
    inherited.owner ?? defaults.owner,
  ]);
  return !teams.includes(ownerOf(entity) ?? '');
}
