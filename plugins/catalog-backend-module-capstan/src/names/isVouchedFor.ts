import type { Entity } from '@backstage/catalog-model';
import { ownerOf } from '@capstan-gitops/core';
import { isProvidedByCapstan } from '../origin';

/**
 * An entity may have been registered, or given another owner, since the writer
 * looked. Until it looks again, only what is plainly that owner's goes on it.
 *
 * @param teams - Whose the fact is. None for what is nobody's.
 */
export function isVouchedFor(
  entity: Entity,
  settledFor: string | undefined,
  teams: (string | undefined)[] = [],
): boolean {
  const owner = ownerOf(entity);
  return (
    isProvidedByCapstan(entity) ||
    owner === settledFor ||
    teams.every(team => !team) ||
    teams.includes(owner)
  );
}
