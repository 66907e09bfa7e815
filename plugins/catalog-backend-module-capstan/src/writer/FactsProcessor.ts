import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import {
  processingResult,
  type CatalogProcessor,
  type CatalogProcessorEmit,
} from '@backstage/plugin-catalog-node';
import { ANNOTATION_REVISION } from '@capstan-gitops/backstage-plugin-capstan-common';
import { isProvidedByCapstan, refreshKeyOf } from '../origin';
import type { EntityFacts, Tables } from '../store/tables';

/** How one feature's stored facts reach an entity. */
export interface FactsApplier {
  /** In lower case. */
  kinds: string[];
  /** Also called without facts, to remove those that an entity claims for itself. */
  apply(entity: Entity, facts: EntityFacts, emit: CatalogProcessorEmit): Entity;
}

/** Adds the facts that the writer stored to each entity, whoever provides it. */
export class FactsProcessor implements CatalogProcessor {
  constructor(
    private readonly ledger: Tables['ledger'],
    private readonly appliers: FactsApplier[],
  ) {}

  getProcessorName(): string {
    return 'CapstanFactsProcessor';
  }

  async postProcessEntity(
    entity: Entity,
    _location: unknown,
    emit: CatalogProcessorEmit,
  ): Promise<Entity> {
    const isOurs = isProvidedByCapstan(entity);
    const kind = entity.kind.toLowerCase();
    const appliers = this.appliers.filter(it => it.kinds.includes(kind));
    const ref = stringifyEntityRef(entity);
    // Also without facts: the key is how the first ones arrive.
    if (isOurs || appliers.length > 0)
      emit(processingResult.refresh(refreshKeyOf(ref)));
    if (appliers.length === 0) return entity;

    // If this read fails, the catalog keeps the entity's last good version.
    const { facts, revision } = (await this.ledger.get(ref)) ?? {};
    const result = appliers.reduce(
      (soFar, applier) => applier.apply(soFar, facts ?? {}, emit),
      entity,
    );
    if (isOurs || !facts || !revision) return result;
    const annotations = {
      ...result.metadata.annotations,
      [ANNOTATION_REVISION]: revision,
    };
    return { ...result, metadata: { ...result.metadata, annotations } };
  }
}
