import type { StoredMap } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  reservationOf,
  type NameAssignment,
  type Reservation,
} from '@capstan-gitops/core';

export interface ReservedName extends NameAssignment {
  /** The id of the source that has reserved it. */
  by: string;
}

/** The names that sources other than workloads have. Other teams' workloads and files keep off them. */
export class ReservedNames {
  readonly #trusted = new Map<string, (name: NameAssignment) => string[]>();

  constructor(
    private readonly stored: StoredMap<ReservedName>,
    private readonly onChange: (entityRef: string, by: string) => void,
  ) {}

  get(entityRef: string): ReservedName | undefined {
    return this.stored.values.get(entityRef);
  }

  of(source: string): Map<string, NameAssignment> {
    return new Map(
      [...this.stored.values].filter(([, it]) => it.by === source),
    );
  }

  /** Replaces a source's names. It gets none that another source has. Returns whether any changed. */
  replace(by: string, next: ReadonlyMap<string, NameAssignment>): boolean {
    let hasChanged = false;
    for (const ref of new Set([...this.of(by).keys(), ...next.keys()])) {
      if ((this.get(ref)?.by ?? by) !== by) continue;
      const name = next.get(ref);
      if (!this.stored.set(ref, name && { ...name, by })) continue;
      hasChanged = true;
      this.onChange(ref, by);
    }
    return hasChanged;
  }

  /** Frees the names of the sources that are no longer installed. */
  keepOnly(sources: string[]): void {
    for (const [ref, { by }] of this.stored.values)
      if (!sources.includes(by)) this.stored.set(ref, undefined);
  }

  /** Sets which namespaces' workloads may take over a source's names. */
  trust(
    source: string,
    namespacesOf: (name: NameAssignment) => string[],
  ): void {
    this.#trusted.set(source, namespacesOf);
  }

  /** What workloads must respect of a name. */
  reservation(entityRef: string): Reservation | undefined {
    const name = this.get(entityRef);
    const reservation = name && reservationOf(name);
    if (!reservation) return undefined;
    const trusted = this.#trusted.get(name.by)?.(name) ?? [];
    return {
      ...reservation,
      namespaces: [...reservation.namespaces, ...trusted],
    };
  }
}
