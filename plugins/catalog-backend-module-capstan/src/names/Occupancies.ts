import { reservationOf, type Occupancy } from '@capstan-gitops/core';
import type { StoredMap } from '../store/StoredMap';
import type { StoredOccupancy } from '../store/tables';
import type { WorkloadContribution } from '../workloads/WorkloadContribution';

export type Occupant = StoredOccupancy['by'];

/** The names that operators and microfrontends have. Workloads and their files keep off them. */
export class Occupancies {
  #homesOf?: (occupancy: Occupancy) => string[];

  constructor(
    readonly stored: StoredMap<StoredOccupancy>,
    private readonly workloads: WorkloadContribution,
  ) {
    workloads.reserveWith(ref => this.#reservationOf(ref));
  }

  /** An operator's manager is settled before its operator has heard of it. */
  findHomesWith(homesOf: (occupancy: Occupancy) => string[]): void {
    this.#homesOf = homesOf;
  }

  of(occupant: Occupant): Map<string, Occupancy> {
    return new Map(
      [...this.stored.values].filter(([, it]) => it.by === occupant),
    );
  }

  /** Returns whether anything changed. */
  replace(by: Occupant, next: ReadonlyMap<string, Occupancy>): boolean {
    let hasChanged = false;
    for (const ref of new Set([...this.of(by).keys(), ...next.keys()])) {
      if ((this.stored.values.get(ref)?.by ?? by) !== by) continue;
      const occupancy = next.get(ref);
      if (!this.stored.set(ref, occupancy && { ...occupancy, by })) continue;
      hasChanged = true;
      this.workloads.reconsider(ref);
    }
    return hasChanged;
  }

  #reservationOf(ref: string) {
    const occupancy = this.stored.values.get(ref);
    const reservation = occupancy && reservationOf(occupancy);
    if (!reservation || occupancy.by !== 'operators') return reservation;
    const homes = this.#homesOf?.(occupancy) ?? [];
    return {
      ...reservation,
      namespaces: [...reservation.namespaces, ...homes],
    };
  }
}
