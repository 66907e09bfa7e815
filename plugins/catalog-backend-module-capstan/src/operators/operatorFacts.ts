import { processingResult } from '@backstage/plugin-catalog-node';
import { withOperatorFacts, type WorkloadSettings } from '@capstan-gitops/core';
import { factsFor } from '../workloads/workloadFacts';
import type { FactsApplier } from '../writer/FactsProcessor';

/** Marks operators and their APIs, and relates components to them. */
export function operatorFacts(settings: WorkloadSettings): FactsApplier {
  return {
    kinds: ['component', 'api'],
    apply(original, { operators, workloads }, emit) {
      const { entity, relations } = withOperatorFacts(
        original,
        operators,
        factsFor(original, workloads)?.claims ?? [],
        settings,
      );
      for (const relation of relations)
        emit(processingResult.relation(relation));
      return entity;
    },
  };
}
