import { hasLapsed, type Tenure, type TenureStore } from './model';

/** Keeps the record of each name, and reports the names that must be resolved again. */
export class Tenures {
  /** The names whose workloads have all gone. */
  readonly #vacant = new Set<string>();
  /** The names that were given before every cluster had answered. They are not stored yet. */
  readonly #provisional = new Set<string>();
  /** The names that a file's team has taken, to which workloads may now return. */
  readonly #reopened = new Set<string>();

  /** @param isComplete - Whether every cluster has answered or failed once. */
  constructor(
    private readonly store: TenureStore,
    private readonly isComplete: () => boolean,
    readonly now: () => number = Date.now,
  ) {
    for (const [ref, { leftAt }] of store.values)
      if (leftAt !== undefined) this.#vacant.add(ref);
  }

  get hasReopened(): boolean {
    return this.#reopened.size > 0;
  }

  get(entityRef: string): Tenure | undefined {
    return this.store.values.get(entityRef);
  }

  /** The stored names that workloads have or had. */
  seatedRefs(): string[] {
    return [...this.store.values].flatMap(([ref, it]) =>
      it.broughtBy ? [] : ref,
    );
  }

  set(entityRef: string, tenure: Tenure): void {
    const isEmpty = Object.values(tenure).every(it => it === undefined);
    if (!isEmpty && !this.get(entityRef) && !this.isComplete()) {
      this.#provisional.add(entityRef);
      return;
    }
    const { broughtBy, moved, holder, owner } = tenure;
    const before = this.get(entityRef);
    const isNew = holder !== before?.holder || owner !== before?.owner;
    if (broughtBy && moved && isNew) this.#reopened.add(entityRef);
    if (tenure.leftAt === undefined) this.#vacant.delete(entityRef);
    else this.#vacant.add(entityRef);
    this.store.set(entityRef, isEmpty ? undefined : tenure);
  }

  /** The names that have expired, been taken by a file, or were waiting for the last cluster. */
  takeDue(): string[] {
    const now = this.now();
    const due = [...this.#vacant].filter(ref => hasLapsed(this.get(ref), now));
    due.push(...this.#reopened);
    this.#reopened.clear();
    if (this.#provisional.size === 0 || !this.isComplete()) return due;
    const provisional = [...this.#provisional];
    this.#provisional.clear();
    return [...due, ...provisional];
  }
}
