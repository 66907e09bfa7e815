import { stableJson } from '@capstan-gitops/core';
import type { Knex } from 'knex';
import type { JsonTable } from './JsonTable';

/** A batch of changes that stays unsaved until `done` is called. */
export interface PendingSave {
  write(tx: Knex.Transaction): Promise<void>;
  done(): void;
}

/** A table held in memory, which remembers what has yet to be saved. */
export class StoredMap<T> {
  readonly #unsaved = new Set<string>();

  static async load<T>(table: JsonTable<T>): Promise<StoredMap<T>> {
    return new StoredMap(table, await table.all());
  }

  private constructor(
    private readonly table: JsonTable<T>,
    private readonly held: Map<string, T>,
  ) {}

  get values(): ReadonlyMap<string, T> {
    return this.held;
  }

  /** Returns whether anything changed. */
  set(key: string, value: T | undefined): boolean {
    const previous = this.held.get(key);
    const isSame =
      previous === value ||
      (previous && value && stableJson(previous) === stableJson(value));
    if (isSame) return false;
    if (value === undefined) this.held.delete(key);
    else this.held.set(key, value);
    this.#unsaved.add(key);
    return true;
  }

  pendingSave(): PendingSave | undefined {
    if (this.#unsaved.size === 0) return undefined;
    const batch = new Map(
      [...this.#unsaved].map(key => [key, this.held.get(key)]),
    );
    return {
      write: tx => this.table.write(tx, batch),
      done: () => {
        for (const [key, value] of batch) {
          if (this.held.get(key) === value) this.#unsaved.delete(key);
        }
      },
    };
  }
}
