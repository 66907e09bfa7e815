import {
  isSameJson,
  type Registered,
  type NameRecord,
} from '@capstan-gitops/core';
import type { CatalogEntry, CatalogView } from '../writer/CatalogView';

export interface CatalogAnswersOptions {
  view: CatalogView;
  stored: ReadonlyMap<string, NameRecord>;
  onRegisteredChange(entityRef: string): void;
  onGroupsChange(groups: Set<string>): void;
}

interface Answer {
  /** Absent for a name that nothing else has registered. */
  registered?: Registered;
}

const isGroupRef = (ref: string) => ref.startsWith('group:');

/**
 * What the catalog has said of the names that sources ask for, and of the Groups
 * named like their namespaces. The writer's own reads keep it current.
 */
export class CatalogAnswers {
  /** Only the answers that the stored names do not already give. */
  readonly #names = new Map<string, Answer>();
  readonly #groups = new Map<string, boolean>();
  readonly #questions = new Set<string>();
  readonly stop: () => void;

  constructor(private readonly options: CatalogAnswersOptions) {
    this.stop = options.view.onLookup((refs, entries) =>
      this.#note(refs, entries),
    );
  }

  /** Whether all the refs have an answer. The next `ask` is about those that have none. */
  knows(refs: string[]): boolean {
    const unknown = refs.filter(
      ref => !this.#groups.has(ref) && !this.#answer(ref),
    );
    for (const ref of unknown) this.#questions.add(ref);
    return unknown.length === 0;
  }

  registered(entityRef: string): Registered | undefined {
    return this.#answer(entityRef)?.registered;
  }

  isGroup(ref: string): boolean {
    return this.#groups.get(ref) ?? false;
  }

  forget(entityRef: string): void {
    this.#names.delete(entityRef);
  }

  /** Drops the copy of an answer that is now stored with its name. */
  compact(entityRef: string): void {
    const held = this.#names.get(entityRef);
    const stored = held && this.#storedAnswer(entityRef);
    if (stored && isSameJson(stored.registered, held.registered))
      this.#names.delete(entityRef);
  }

  async ask(): Promise<void> {
    await this.options.view.lookUp([...this.#questions]);
  }

  /** Asks again about the Groups, and about names that the writer's audit does not cover. */
  async askAgain(entityRefs: string[]): Promise<void> {
    await this.options.view.lookUp([...entityRefs, ...this.#groups.keys()]);
  }

  #answer(ref: string): Answer | undefined {
    return this.#names.get(ref) ?? this.#storedAnswer(ref);
  }

  /** A name is stored with the catalog's answer for as long as workloads ask for it. */
  #storedAnswer(ref: string): Answer | undefined {
    const nameRecord = this.options.stored.get(ref);
    const isAskedFor =
      nameRecord &&
      !nameRecord.broughtBy &&
      nameRecord.leftAt === undefined &&
      (nameRecord.seats ?? nameRecord.moved);
    return isAskedFor ? nameRecord : undefined;
  }

  #note(refs: string[], entries: Map<string, CatalogEntry>): void {
    const groups = new Set<string>();
    for (const ref of refs) {
      const wasAsked = this.#questions.delete(ref);
      if (isGroupRef(ref)) {
        const existed = this.#groups.get(ref);
        if (!wasAsked && existed === undefined) continue;
        this.#groups.set(ref, entries.has(ref));
        if (existed === !entries.has(ref)) groups.add(ref);
        continue;
      }
      const before = this.#answer(ref);
      if (!wasAsked && !before) continue;
      const { registered } = entries.get(ref) ?? {};
      const isSame = isSameJson(before?.registered, registered);
      if (!before || !isSame) this.#names.set(ref, { registered });
      if (!isSame) this.options.onRegisteredChange(ref);
    }
    if (groups.size > 0) this.options.onGroupsChange(groups);
  }
}
