import type { EntitySource } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  withFacts,
  type ComponentFacts,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import { workloadFactsFor } from '../names/factsOfOwner';
import { resourceRelations } from './resourceRelations';

/**
 * Gives a Component or Resource its placements, instances and problems. The leader starts this source's
 * `WorkloadPlanner` itself, since every other source's context is made from it.
 */
export function workloadSource(
  settings: WorkloadSettings,
): Omit<EntitySource<ComponentFacts>, 'start'> {
  return {
    id: 'workloads',
    factKinds: ['component', 'resource'],
    applyFacts(entity, stored) {
      const facts = workloadFactsFor(entity, stored);
      return {
        entity: withFacts(entity, facts, settings),
        relations: resourceRelations(entity, facts?.claims ?? [], settings),
      };
    },
  };
}
