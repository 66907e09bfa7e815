import type {
  PermissionCondition,
  PermissionCriteria,
} from '@backstage/plugin-permission-common';
import { listAt } from '@capstan-gitops/core';

/**
 * Whether a policy's conditions would hold for any entity of a kind and owner.
 * A negation or another rule never does, as it depends on more than these.
 */
export function holdsForOwner(
  criteria: PermissionCriteria<PermissionCondition>,
  kind: string,
  owner: string,
): boolean {
  const holds = (part: typeof criteria) => holdsForOwner(part, kind, owner);
  if ('allOf' in criteria) return criteria.allOf.every(holds);
  if ('anyOf' in criteria) return criteria.anyOf.some(holds);
  if ('not' in criteria) return false;
  const lists = (name: string, value: string) =>
    listAt(criteria.params, name).some(
      it => String(it).toLowerCase() === value.toLowerCase(),
    );
  if (criteria.rule === 'IS_ENTITY_OWNER') return lists('claims', owner);
  return criteria.rule === 'IS_ENTITY_KIND' && lists('kinds', kind);
}
