import { hasLapsed, type Tenure, type TenureStore } from './model';

/**
 * Who has each name, and until when.
 *
 * @public
 */
export class Tenures {
  /** The names whose holders have left. */
  readonly #vacant = new Set<string>();
  /** The names that were given while an older claim could still turn up. */
  readonly #provisional = new Set<string>();
  /** The names that a file's team has taken, to which workloads may now return. */
  readonly #reopened = new Set<string>();

  /** @param isComplete - Whether every cluster has had its chance to be read. */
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

  /** The names that time, a file or the last cluster's arrival has reopened. */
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
