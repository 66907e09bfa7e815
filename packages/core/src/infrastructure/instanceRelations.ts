import {
  RELATION_API_CONSUMED_BY,
  RELATION_API_PROVIDED_BY,
  RELATION_CONSUMES_API,
  RELATION_HAS_PART,
  RELATION_PART_OF,
  RELATION_PROVIDES_API,
  type Entity,
} from '@backstage/catalog-model';
import { relationsOf, type Relation } from '../operators/entities/facts';
import {
  admitClaims,
  ownerOf,
  type Claim,
  type WorkloadSettings,
} from '../workloads';

/** Gives a Resource the relations that its instances' annotations ask for. */
export function instanceRelations(
  entity: Entity,
  all: Claim[],
  settings: WorkloadSettings,
): Relation[] {
  if (!all.some(it => it.instance)) return [];
  const { claims } = admitClaims(all, settings, ownerOf(entity));
  // The catalog makes these relations of a Component's fields, but not of a Resource's.
  const traits =
    entity.kind.toLowerCase() === 'resource' ? claims.map(it => it.own) : [];
  const consumed = traits.flatMap(it => it.consumesApis ?? []);
  const provided = traits.flatMap(it => it.providesApis ?? []);
  const wholes = traits.flatMap(it => it.subcomponentOf ?? []);
  const relate = relationsOf(entity);
  return [
    ...relate(consumed, RELATION_CONSUMES_API, RELATION_API_CONSUMED_BY),
    ...relate(provided, RELATION_PROVIDES_API, RELATION_API_PROVIDED_BY),
    ...relate(wholes, RELATION_PART_OF, RELATION_HAS_PART),
  ];
}
