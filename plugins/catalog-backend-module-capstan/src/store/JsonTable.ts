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
const ROWS_PER_PAGE = 500;

export function* chunks<T>(items: Iterable<T>, size: number): Iterable<T[]> {
  let chunk: T[] = [];
  for (const item of items) {
    if (chunk.push(item) < size) continue;
    yield chunk;
    chunk = [];
  }
  if (chunk.length > 0) yield chunk;
}

/** A table of JSON values by key. Only Capstan writes it, so values are not checked on reading. */
export class JsonTable<T> {
  /** @param prefix - Starts every key, where a table is shared. It holds no SQL wildcard. */
  constructor(
    private readonly knex: Knex,
    private readonly name: string,
    private readonly prefix = '',
  ) {}

  async get(key: string): Promise<T | undefined> {
    const row = await this.knex<Row>(this.name)
      .where({ key_hash: this.#hash(key) })
      .first('value');
    return row && (JSON.parse(row.value) as T);
  }

  /** Reads a page at a time, so that a large table is never in memory at once. */
  async forEach(visit: (key: string, value: T) => void): Promise<void> {
    let after = '';
    for (;;) {
      const query = this.knex<Row>(this.name).where('key_hash', '>', after);
      if (this.prefix) void query.where('key', 'like', `${this.prefix}%`);
      const rows = await query.orderBy('key_hash').limit(ROWS_PER_PAGE);
      for (const { key, value } of rows)
        visit(key.slice(this.prefix.length), JSON.parse(value) as T);
      if (rows.length < ROWS_PER_PAGE) return;
      after = rows[rows.length - 1].key_hash;
    }
  }

  async all(): Promise<Map<string, T>> {
    const values = new Map<string, T>();
    await this.forEach((key, value) => values.set(key, value));
    return values;
  }

  /** Writes each value, and deletes each key that has none. */
  async write(
    tx: Knex.Transaction,
    changes: Iterable<[string, T | undefined]>,
  ): Promise<void> {
    for (const chunk of chunks(changes, ROWS_PER_STATEMENT)) {
      const gone: string[] = [];
      const rows: Row[] = [];
      for (const [key, value] of chunk) {
        const row = { key_hash: this.#hash(key), key: this.prefix + key };
        if (value === undefined) gone.push(row.key_hash);
        else rows.push({ ...row, value: JSON.stringify(value) });
      }
      if (gone.length > 0)
        await tx<Row>(this.name).whereIn('key_hash', gone).delete();
      if (rows.length > 0)
        await tx<Row>(this.name).insert(rows).onConflict('key_hash').merge();
    }
  }

  #hash(key: string): string {
    return createHash('sha256').update(this.prefix).update(key).digest('hex');
  }
}
