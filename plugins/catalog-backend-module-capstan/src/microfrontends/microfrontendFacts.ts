import { processingResult } from '@backstage/plugin-catalog-node';
import type { WorkloadSettings } from '@capstan-gitops/core';
import { withMicrofrontendFacts } from '@capstan-gitops/core/microfrontends';
import { isVouchedFor } from '../names/isVouchedFor';
import type { FactsApplier } from '../writer/FactsProcessor';

/** Lists an entity's registrations on it, and relates it to their classes and dependencies. */
export function microfrontendFacts(settings: WorkloadSettings): FactsApplier {
  return {
    kinds: ['component', 'resource'],
    apply(original, { microfrontends }, emit) {
      const members = microfrontends?.members.filter(it =>
        isVouchedFor(original, microfrontends.settledFor, [it.tenant]),
      );
      const { entity, relations } = withMicrofrontendFacts(
        original,
        members && { members },
        settings,
      );
      for (const relation of relations)
        emit(processingResult.relation(relation));
      return entity;
    },
  };
}
