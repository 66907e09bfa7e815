import type { Entity } from '@backstage/catalog-model';
import {
  ownerOf,
  vouchedFor,
  withFacts,
  type ComponentFacts,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import { isProvidedByCapstan, originOf } from '../origin';
import type { FactsApplier } from '../writer/FactsProcessor';

/** The facts that hold for an entity, which may have been registered since they were stored. */
export function factsFor(
  entity: Entity,
  facts: ComponentFacts | undefined,
): ComponentFacts | undefined {
  if (!facts || isProvidedByCapstan(entity)) return facts;
  const owner = ownerOf(entity);
  const isSettled =
    facts.registeredAt === originOf(entity) &&
    (facts.registeredFor ?? owner) === owner;
  return {
    claims: isSettled ? facts.claims : vouchedFor(owner, facts.claims),
    // The writer's own problems are about a version that this entity has beaten.
    problems: [],
  };
}

/** Gives a Component its placements and problems. */
export function workloadFacts(settings: WorkloadSettings): FactsApplier {
  return {
    kinds: ['component'],
    apply: (entity, { workloads }) =>
      withFacts(entity, factsFor(entity, workloads), settings),
  };
}
