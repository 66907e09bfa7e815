import { withFacts, type WorkloadSettings } from '@capstan-gitops/core';
import { isProvidedByCapstan } from '../origin';
import type { FactsApplier } from '../writer/FactsProcessor';

/** Gives a Component its placements and problems. */
export function workloadFacts(settings: WorkloadSettings): FactsApplier {
  return {
    kinds: ['component'],
    apply(entity, { workloads: facts }) {
      // The writer's own problems are about a version that this entity has beaten.
      const isBeaten = facts && !isProvidedByCapstan(entity);
      const applicable = isBeaten ? { ...facts, problems: [] } : facts;
      return withFacts(entity, applicable, settings);
    },
  };
}
