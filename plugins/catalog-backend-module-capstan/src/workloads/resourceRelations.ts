import {
  RELATION_API_CONSUMED_BY,
  RELATION_API_PROVIDED_BY,
  RELATION_CONSUMES_API,
  RELATION_HAS_PART,
  RELATION_PART_OF,
  RELATION_PROVIDES_API,
  type Entity,
} from '@backstage/catalog-model';
import {
  admitClaims,
  ownerOf,
  relationsOf,
  type Claim,
  type Relation,
  type WorkloadSettings,
} from '@capstan-gitops/core';

/** The relations that the catalog makes of a Component's fields, but not of a Resource's. */
export function resourceRelations(
  entity: Entity,
  claims: Claim[],
  settings: WorkloadSettings,
): Relation[] {
  if (entity.kind.toLowerCase() !== 'resource') return [];
  const admitted = admitClaims(claims, settings, ownerOf(entity)).claims;
  const consumed = admitted.flatMap(it => it.own.consumesApis ?? []);
  const provided = admitted.flatMap(it => it.own.providesApis ?? []);
  const wholes = admitted.flatMap(it => it.own.subcomponentOf ?? []);
  const relate = relationsOf(entity);
  return [
    ...relate(consumed, RELATION_CONSUMES_API, RELATION_API_CONSUMED_BY),
    ...relate(provided, RELATION_PROVIDES_API, RELATION_API_PROVIDED_BY),
    ...relate(wholes, RELATION_PART_OF, RELATION_HAS_PART),
  ];
}
