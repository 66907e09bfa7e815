import type { Entity } from '@backstage/catalog-model';
import type { EntitySource } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  objectKey,
  recordedInstances,
  withOperatorFacts,
  type ComponentFacts,
  type OperatorFacts,
} from '@capstan-gitops/core';
import { isFactOfOwner, workloadFactsFor } from '../names/factsOfOwner';
import { OperatorPlanner, type OperatorServices } from './OperatorPlanner';

function factsOfOwner(entity: Entity, facts: OperatorFacts): OperatorFacts {
  const { settledFor, teams } = facts;
  // Only the instances that the entity has admitted are recorded on it.
  const definedUses = Object.fromEntries(
    recordedInstances(entity)
      .map(it => objectKey(it.object))
      .map(key => [key, facts.definedUses?.[key] ?? []]),
  );
  const uses = facts.uses?.filter(use =>
    isFactOfOwner(entity, settledFor, [use.tenant]),
  );
  return isFactOfOwner(entity, settledFor, teams)
    ? { ...facts, uses, definedUses }
    : { uses, definedUses };
}

/** Provides operators and the APIs of CRDs and definitions, and relates their users to them. */
export function operatorSource(
  services: OperatorServices,
): EntitySource<OperatorFacts> {
  return {
    id: 'operators',
    start: async context =>
      new OperatorPlanner(services, context, {
        crds: await context.openMap('crds'),
        definitions: await context.openMap('definitions'),
        uses: await context.openMap('uses'),
        defined: await context.openMap('defined'),
        nested: await context.openMap('nested'),
      }),
    factKinds: ['component', 'resource', 'api'],
    applyFacts(entity, facts, allFacts) {
      const workloads = allFacts.workloads as ComponentFacts | undefined;
      return withOperatorFacts(
        entity,
        facts && factsOfOwner(entity, facts),
        workloadFactsFor(entity, workloads)?.claims ?? [],
        services.config.workloads,
      );
    },
  };
}
