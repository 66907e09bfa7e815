import type { Knex } from 'knex';
import { createHash } from 'node:crypto';

interface Row {
  /** URLs and object keys can be too long to index. */
  key_hash: string;
  key: string;
  value: string;
}

// Within SQLite's limit of 500 rows in one insert.
const ROWS_PER_STATEMENT = 200;

export function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

export function* chunks<T>(items: readonly T[], size: number): Iterable<T[]> {
  for (let start = 0; start < items.length; start += size) {
    yield items.slice(start, start + size);
  }
}

/** A table of JSON values by key. Only Capstan writes it, so values are not checked on reading. */
export class JsonTable<T> {
  constructor(
    private readonly knex: Knex,
    private readonly name: string,
  ) {}

  async get(key: string): Promise<T | undefined> {
    const row = await this.knex<Row>(this.name)
      .where({ key_hash: sha256(key) })
      .first('value');
    return row && (JSON.parse(row.value) as T);
  }

  async all(): Promise<Map<string, T>> {
    const rows = await this.knex<Row>(this.name).select('key', 'value');
    return new Map(rows.map(row => [row.key, JSON.parse(row.value) as T]));
  }

  /** Writes each value, and deletes each key that has none. */
  async write(
    tx: Knex.Transaction,
    changes: Iterable<[string, T | undefined]>,
  ): Promise<void> {
    for (const chunk of chunks([...changes], ROWS_PER_STATEMENT)) {
      const gone = chunk
        .filter(([, value]) => value === undefined)
        .map(([key]) => sha256(key));
      const rows = chunk
        .filter(([, value]) => value !== undefined)
        .map(([key, value]) => ({
          key_hash: sha256(key),
          key,
          value: JSON.stringify(value),
        }));
      if (gone.length > 0)
        await tx<Row>(this.name).whereIn('key_hash', gone).delete();
      if (rows.length > 0)
        await tx<Row>(this.name).insert(rows).onConflict('key_hash').merge();
    }
  }
}
