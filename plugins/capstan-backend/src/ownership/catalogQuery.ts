import type { QueryEntitiesInitialRequest } from '@backstage/catalog-client';
import type {
  PermissionCondition,
  PermissionCriteria,
} from '@backstage/plugin-permission-common';
import { listAt } from '@capstan-gitops/core';

type Query = NonNullable<QueryEntitiesInitialRequest['query']>;

function each(list: PermissionCriteria<PermissionCondition>[]) {
  const queries = list.map(toCatalogQuery);
  return queries.every(query => query !== undefined) ? queries : undefined;
}

/** A policy's conditions as a query of the catalog, or nothing if they use another rule. */
export function toCatalogQuery(
  criteria: PermissionCriteria<PermissionCondition>,
): Query | undefined {
  if ('allOf' in criteria) {
    const $all = each(criteria.allOf);
    return $all && { $all };
  }
  if ('anyOf' in criteria) {
    const $any = each(criteria.anyOf);
    return $any && { $any };
  }
  if ('not' in criteria) {
    const $not = toCatalogQuery(criteria.not);
    return $not === undefined ? undefined : { $not };
  }
  const values = (name: string) => listAt(criteria.params, name).map(String);
  if (criteria.rule === 'IS_ENTITY_OWNER' && values('claims').length > 0)
    return { 'relations.ownedBy': { $in: values('claims') } };
  if (criteria.rule === 'IS_ENTITY_KIND' && values('kinds').length > 0)
    return { kind: { $in: values('kinds') } };
  return undefined;
}
