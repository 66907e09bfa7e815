import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  findHolder,
  Sides,
  type Holder,
  type NameKnowledge,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import type { WorkloadContribution } from '../workloads/WorkloadContribution';
import type { Occupancies, Occupant } from './Occupancies';

type Site = Pick<ObjectRef, 'cluster' | 'namespace'>;

export interface NameWatchOptions {
  config: { workloads: WorkloadSettings & { auditSeconds: number } };
  occupancies: Occupancies;
  workloads: WorkloadContribution;
}

/** Tells one feature who has a name and whose a Namespace is, and notices when an answer changes. */
export class NameWatch {
  readonly #sides: Sides;
  /** What each answer was made from. */
  readonly #refs = new Map<string, unknown[]>();
  readonly #sites = new Map<string, { site: Site; tenant?: string }>();
  readonly #reclaimed = new Set<string>();
  /** Set while an answer rests on something that the catalog has not been asked. */
  #isGuessing = false;
  #askAgainAt = 0;

  constructor(
    private readonly options: NameWatchOptions,
    private readonly occupant?: Occupant,
  ) {
    const { config, workloads } = options;
    this.#sides = new Sides(
      workloads.index,
      config.workloads,
      ref => this.#knows(ref) && workloads.answers.isGroup(ref),
    );
    workloads.onClaimsChange(ref => {
      if (this.#refs.has(ref)) this.#reclaimed.add(ref);
    });
  }

  /** Runs `decide`, which must change nothing, until the catalog has answered all that it asks. */
  async settle<T>(decide: (names: NameKnowledge) => T): Promise<T> {
    const { occupancies, workloads } = this.options;
    const names: NameKnowledge = {
      holderOf: ref => this.#holderOf(ref),
      sideOf: (site, own, wanted) => {
        this.#noteSite(site);
        return this.#sides.of(site, own, wanted);
      },
      occupied: this.occupant ? occupancies.of(this.occupant) : new Map(),
    };
    for (;;) {
      this.#isGuessing = false;
      const decision = decide(names);
      if (!this.#isGuessing) return decision;
      await workloads.answers.ask();
    }
  }

  /** The names whose answers may be out of date. All, if a Namespace has changed hands. */
  async changedRefs(): Promise<string[]> {
    await this.#askAgain();
    const hasNewTenant = [...this.#sites.values()].some(
      ({ site, tenant }) => this.#sides.of(site).tenant !== tenant,
    );
    if (hasNewTenant) this.#sites.clear();
    const changed = [...this.#refs].flatMap(([ref, before]) =>
      hasNewTenant ||
      this.#reclaimed.has(ref) ||
      this.#groundsOf(ref).some((it, at) => it !== before[at])
        ? ref
        : [],
    );
    this.#reclaimed.clear();
    return changed;
  }

  /** Stops watching some names, or all. */
  forget(refs?: string[]): void {
    if (refs) for (const ref of refs) this.#refs.delete(ref);
    else {
      this.#refs.clear();
      this.#sites.clear();
    }
  }

  /** The writer's audit covers only the names under which it has written. */
  async #askAgain(): Promise<void> {
    const { config, workloads } = this.options;
    if (performance.now() < this.#askAgainAt) return;
    const refs = [...this.#refs.keys()].filter(
      ref =>
        !workloads.index.isAskedFor(ref) && workloads.answers.registered(ref),
    );
    if (refs.length > 0) await workloads.answers.askAgain(refs);
    this.#askAgainAt = performance.now() + config.workloads.auditSeconds * 1000;
  }

  #knows(ref: string): boolean {
    const isKnown = this.options.workloads.answers.knows([ref]);
    if (!isKnown) this.#isGuessing = true;
    return isKnown;
  }

  #noteSite({ cluster, namespace }: Site): void {
    const site = { cluster, namespace };
    const { tenant } = this.#sides.of(site);
    const key = `${cluster} ${namespace}`;
    // An earlier answer that has changed is still to be noticed.
    if (!this.#isGuessing && !this.#sites.has(key))
      this.#sites.set(key, { site, tenant });
  }

  #occupancyOf(ref: string) {
    const occupancy = this.options.occupancies.stored.values.get(ref);
    return occupancy?.by === this.occupant ? undefined : occupancy;
  }

  #groundsOf(ref: string): unknown[] {
    const { workloads } = this.options;
    const registered = workloads.answers.registered(ref);
    return [
      this.#knows(ref),
      registered && `${registered.owner} ${registered.sharedWith}`,
      workloads.tenures.get(ref),
      workloads.sourceOf(ref).entity,
      this.#occupancyOf(ref),
    ];
  }

  #holderOf(ref: string): Holder | undefined {
    const { config, workloads } = this.options;
    this.#refs.set(ref, this.#groundsOf(ref));
    const use = {
      ...workloads.sourceOf(ref),
      registered: workloads.answers.registered(ref),
      claims: workloads.index.claimsOn(ref),
      occupancy: this.#occupancyOf(ref),
      tenure: workloads.tenures.get(ref),
    };
    return findHolder(use, this.#sides, config.workloads);
  }
}
