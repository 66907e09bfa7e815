import type { Entity } from '@backstage/catalog-model';
import type { PendingSave } from '../store/StoredMap';
import type { EntityFacts } from '../store/tables';

/** What should be in the catalog under one ref. */
export interface DesiredEntity {
  /** To be provided unless something else has registered the ref. */
  entity?: Entity;
  /** Set when the entity is only a guess, so that another feature's beats it. */
  isGuess?: boolean;
  /** To be added to the entity, whoever provides it. */
  facts?: EntityFacts;
}

/** Asks the writer to call every `plan` within this time. */
export type RequestPlan = (withinMs: number) => void;

/**
 * One feature's part in a writer's term. It starts from what it has stored: a
 * ref in the ledger that no contribution wishes for is removed.
 */
export interface Contribution {
  /** Saved after each plan, before anything is written to the catalog. */
  stores: { pendingSave(): PendingSave | undefined }[];
  /** Works out what has changed, and calls `touch` with each ref that it may concern. */
  plan(touch: (entityRef: string) => void): Promise<void>;
  get(entityRef: string): DesiredEntity | undefined;
  /** While true, the catalog keeps what it has under the ref. */
  isUndecided(entityRef: string): boolean;
  stop(): void;
}

/** The first entity that is no guess wins, and gains the facts of all. */
export function mergeDesired(
  contributions: Contribution[],
  entityRef: string,
): DesiredEntity | undefined {
  const wishes = contributions.flatMap(it => it.get(entityRef) ?? []);
  if (wishes.length === 0) return undefined;
  const offers = wishes.filter(wish => wish.entity);
  const facts = wishes.flatMap(wish => wish.facts ?? []);
  return {
    entity: (offers.find(wish => !wish.isGuess) ?? offers[0])?.entity,
    facts: facts.length > 0 ? Object.assign({}, ...facts) : undefined,
  };
}
