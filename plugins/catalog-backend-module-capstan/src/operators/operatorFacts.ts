import type { Entity } from '@backstage/catalog-model';
import { processingResult } from '@backstage/plugin-catalog-node';
import {
  withOperatorFacts,
  type OperatorFacts,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import { isVouchedFor } from '../names/isVouchedFor';
import { factsFor } from '../workloads/workloadFacts';
import type { FactsApplier } from '../writer/FactsProcessor';

function vouched(entity: Entity, facts: OperatorFacts): OperatorFacts {
  const { settledFor, teams } = facts;
  const uses = facts.uses?.filter(use =>
    isVouchedFor(entity, settledFor, [use.tenant]),
  );
  return isVouchedFor(entity, settledFor, teams)
    ? { ...facts, uses }
    : { uses };
}

/** Marks operators and their APIs, and relates components to them. */
export function operatorFacts(settings: WorkloadSettings): FactsApplier {
  return {
    kinds: ['component', 'api'],
    apply(original, { operators, workloads }, emit) {
      const { entity, relations } = withOperatorFacts(
        original,
        operators && vouched(original, operators),
        factsFor(original, workloads)?.claims ?? [],
        settings,
      );
      for (const relation of relations)
        emit(processingResult.relation(relation));
      return entity;
    },
  };
}
