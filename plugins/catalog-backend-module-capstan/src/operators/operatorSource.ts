import type { Entity } from '@backstage/catalog-model';
import type { EntitySource } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  withOperatorFacts,
  type ComponentFacts,
  type OperatorFacts,
} from '@capstan-gitops/core';
import { isFactOfOwner, workloadFactsFor } from '../names/factsOfOwner';
import { OperatorPlanner, type OperatorServices } from './OperatorPlanner';

function factsOfOwner(entity: Entity, facts: OperatorFacts): OperatorFacts {
  const { settledFor, teams } = facts;
  const uses = facts.uses?.filter(use =>
    isFactOfOwner(entity, settledFor, [use.tenant]),
  );
  return isFactOfOwner(entity, settledFor, teams)
    ? { ...facts, uses }
    : { uses };
}

/** Provides operators and their APIs, and relates components to them. */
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
      }),
    factKinds: ['component', 'api'],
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
