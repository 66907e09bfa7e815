import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { EntityNames } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  assignNames,
  findOwningTeam,
  TeamFinder,
  type AssignedName,
  type OwningTeam,
  type NameKnowledge,
  type NameRequest,
  type NameAssignment,
} from '@capstan-gitops/core';
import type { NameDirectory } from './NameDirectory';

type Namespace = Pick<ObjectRef, 'cluster' | 'namespace'>;

/** Tells one source who has a name and whose a Namespace is, and notices when an answer changes. */
export class NameWatch implements EntityNames {
  readonly stop: () => void;
  readonly #teams: TeamFinder;
  /** The names that have been asked about, and those of them whose answer is out of date. */
  readonly #watched = new Set<string>();
  readonly #changed = new Set<string>();
  /** The Namespaces that have been asked about, with the tenant that was given. */
  readonly #namespaces = new Map<string, Namespace & { tenant?: string }>();
  /** Set while an answer depends on something that the catalog has not been asked. */
  #isGuessing = false;
  #askAgainAt = 0;

  constructor(
    private readonly directory: NameDirectory,
    private readonly source: string,
    private readonly includeOwn: boolean,
  ) {
    const { answers, components, settings } = directory;
    this.#teams = new TeamFinder(
      components.index,
      settings,
      ref => this.#knows(ref) && answers.isGroup(ref),
    );
    this.stop = directory.onChange((ref, by) => {
      if (this.#watched.has(ref) && this.#counts(by)) this.#changed.add(ref);
    });
  }

  async assign(requests: NameRequest[]): Promise<AssignedName[]> {
    const { assigned, reserved } = await this.decide(names =>
      assignNames(requests, names, this.directory.settings),
    );
    this.reserve(reserved);
    return assigned;
  }

  async decide<T>(
    decide: (names: NameKnowledge) => T,
    refs?: string[],
  ): Promise<T> {
    const { answers, reserved } = this.directory;
    const names: NameKnowledge = {
      owningTeamOf: ref => this.#owningTeamOf(ref),
      teamOf: (object, own, wanted) => {
        this.#watchNamespace(object);
        return this.#teams.of(object, own, wanted);
      },
      previous: this.includeOwn ? new Map() : reserved.of(this.source),
    };
    for (;;) {
      if (!refs) this.#namespaces.clear();
      for (const ref of refs ?? this.#watched) {
        this.#watched.delete(ref);
        this.#changed.delete(ref);
      }
      this.#isGuessing = false;
      const decision = decide(names);
      if (!this.#isGuessing) return decision;
      await answers.ask();
    }
  }

  reserve(names: ReadonlyMap<string, NameAssignment>): boolean {
    return this.directory.reserved.replace(this.source, names);
  }

  /** If a Namespace has changed hands, that is all of them. */
  async changedRefs(): Promise<string[]> {
    await this.#askAgain();
    const hasNewTenant = [...this.#namespaces.values()].some(
      it => this.#teams.of(it).tenant !== it.tenant,
    );
    if (hasNewTenant) {
      this.#namespaces.clear();
      for (const ref of this.#watched) this.#changed.add(ref);
    }
    return [...this.#changed];
  }

  /** The writer's audit covers only the names under which it has written. */
  async #askAgain(): Promise<void> {
    const { answers, components, settings } = this.directory;
    if (performance.now() < this.#askAgainAt) return;
    const refs = [...this.#watched].filter(
      ref => answers.registered(ref) && !components.index.isAskedFor(ref),
    );
    if (refs.length > 0) await answers.askAgain(refs);
    this.#askAgainAt = performance.now() + settings.auditSeconds * 1000;
  }

  /** Whether a reservation by that source makes a name taken. */
  #counts(source: string | undefined): boolean {
    return this.includeOwn || source !== this.source;
  }

  #knows(ref: string): boolean {
    const isKnown = this.directory.answers.knows([ref]);
    if (!isKnown) this.#isGuessing = true;
    return isKnown;
  }

  #watchNamespace({ cluster, namespace }: Namespace): void {
    const { tenant } = this.#teams.of({ cluster, namespace });
    const key = `${cluster} ${namespace}`;
    // The earlier tenant is kept, so that `changedRefs` still notices a change.
    if (!this.#isGuessing && !this.#namespaces.has(key))
      this.#namespaces.set(key, { cluster, namespace, tenant });
  }

  #owningTeamOf(ref: string): OwningTeam | undefined {
    const { answers, components, reserved, settings, nameRecords } =
      this.directory;
    this.#watched.add(ref);
    this.#knows(ref);
    const reservedName = reserved.get(ref);
    const use = {
      ...components.sourceOf(ref),
      registered: answers.registered(ref),
      claims: components.index.claimsOn(ref),
      assignment: this.#counts(reservedName?.by) ? reservedName : undefined,
      nameRecord: nameRecords.get(ref),
    };
    return findOwningTeam(use, this.#teams, settings);
  }
}
