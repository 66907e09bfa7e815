import type { EntitySource } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  withFacts,
  type ComponentFacts,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import { workloadFactsFor } from '../names/factsOfOwner';

/**
 * Gives a Component its placements and problems. The leader starts this source's
 * `WorkloadPlanner` itself, since every other source's context is made from it.
 */
export function workloadSource(
  settings: WorkloadSettings,
): Omit<EntitySource<ComponentFacts>, 'start'> {
  return {
    id: 'workloads',
    factKinds: ['component'],
    applyFacts: (entity, facts) => ({
      entity: withFacts(entity, workloadFactsFor(entity, facts), settings),
    }),
  };
}
