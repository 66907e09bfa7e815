import type { LoggerService } from '@backstage/backend-plugin-api';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { ConflictError, InputError } from '@backstage/errors';
import type {
  EntitySource,
  CapstanEntitySourcesExtensionPoint,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { compareText } from '@capstan-gitops/core';
import { isValidName } from '../store/tables';
import { FailureLog } from './FailureLog';

const BUILT_IN_IDS = [
  'workloads',
  'operators',
  'microfrontends',
  'forms',
  'holds',
];

/**
 * An error in a processor fails the whole entity, so that no other source's facts
 * would reach it. The built-in sources need that: routes trust what they remove.
 */
function withSafeFacts(source: EntitySource, log: FailureLog): EntitySource {
  return {
    id: source.id,
    factKinds: source.factKinds,
    start: context => source.start(context),
    applyFacts(entity, facts, allFacts) {
      try {
        return source.applyFacts?.(entity, facts, allFacts) ?? { entity };
      } catch (error) {
        log.report(`add its facts to ${stringifyEntityRef(entity)}`, error);
        return { entity };
      }
    },
  };
}

/** Collects the sources that other modules add. */
export class SourceRegistry implements CapstanEntitySourcesExtensionPoint {
  readonly #added = new Map<string, EntitySource>();

  addEntitySource<TFacts>(source: EntitySource<TFacts>): void {
    const { id } = source;
    if (!isValidName(id))
      throw new InputError(
        `The entity source id "${id}" must be lower-case letters, digits and dashes, and start with a letter`,
      );
    if (BUILT_IN_IDS.includes(id) || this.#added.has(id))
      throw new ConflictError(`There already is an entity source "${id}"`);
    this.#added.set(id, source);
  }

  /** By id, so that the order in which modules start decides nothing. */
  list(logger: LoggerService): EntitySource[] {
    return [...this.#added.values()]
      .sort((a, b) => compareText(a.id, b.id))
      .map(source => withSafeFacts(source, new FailureLog(source.id, logger)));
  }
}
