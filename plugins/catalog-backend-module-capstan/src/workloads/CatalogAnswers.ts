import { parseEntityRef } from '@backstage/catalog-model';
import { stableJson, type Registered, type Tenure } from '@capstan-gitops/core';
import type { CatalogView, Holding } from '../writer/CatalogView';

export interface CatalogAnswersOptions {
  view: CatalogView;
  stored: ReadonlyMap<string, Tenure>;
  onRegisteredChange(entityRef: string): void;
  onGroupsChange(groups: Set<string>): void;
}

/**
 * What the catalog has said of the names that workloads ask for, and of the Groups
 * named like their namespaces. The writer's own reads keep it current.
 */
export class CatalogAnswers {
  /** `undefined` for a name that nothing else has registered. */
  readonly #names = new Map<string, Registered | undefined>();
  readonly #groups = new Map<string, boolean>();
  readonly #questions = new Set<string>();
  readonly stop: () => void;

  constructor(private readonly options: CatalogAnswersOptions) {
    for (const [ref, { seats, moved, registered }] of options.stored)
      if (seats ?? moved) this.#names.set(ref, registered);
    this.stop = options.view.onHoldings((refs, holdings) =>
      this.#note(refs, holdings),
    );
  }

  knows(refs: string[]): boolean {
    const unknown = refs.filter(
      ref => !this.#names.has(ref) && !this.#groups.has(ref),
    );
    for (const ref of unknown) this.#questions.add(ref);
    return unknown.length === 0;
  }

  registered(entityRef: string): Registered | undefined {
    return this.#names.get(entityRef);
  }

  isGroup(ref: string): boolean {
    return this.#groups.get(ref) ?? false;
  }

  forget(entityRef: string): void {
    this.#names.delete(entityRef);
  }

  /** Asks what is not known yet. */
  async ask(): Promise<void> {
    await this.options.view.holdings([...this.#questions]);
  }

  /** Asks again about the Groups, and about names that the writer's audit does not cover. */
  async askAgain(entityRefs: string[]): Promise<void> {
    await this.options.view.holdings([...entityRefs, ...this.#groups.keys()]);
  }

  #note(refs: string[], holdings: Map<string, Holding>): void {
    const groups = new Set<string>();
    for (const ref of refs) {
      if (!this.#questions.delete(ref) && !this.#isKept(ref)) continue;
      if (parseEntityRef(ref).kind === 'group') {
        if (this.isGroup(ref) !== holdings.has(ref) && this.#groups.has(ref))
          groups.add(ref);
        this.#groups.set(ref, holdings.has(ref));
        continue;
      }
      const before = this.#names.get(ref);
      const { registered } = holdings.get(ref) ?? {};
      this.#names.set(ref, registered);
      if (stableJson(before) !== stableJson(registered))
        this.options.onRegisteredChange(ref);
    }
    if (groups.size > 0) this.options.onGroupsChange(groups);
  }

  #isKept(ref: string): boolean {
    return this.#names.has(ref) || this.#groups.has(ref);
  }
}
