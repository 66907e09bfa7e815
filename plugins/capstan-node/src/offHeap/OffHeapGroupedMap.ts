import type { GroupedMap } from '@capstan-gitops/core';
import { LRUCache } from 'lru-cache';
import { accessSync, constants } from 'node:fs';
import { tmpdir } from 'node:os';
import { DatabaseSync } from 'node:sqlite';
import { compressedJson, type Codec } from './codecs';

const KEYS_PER_READ = 500;
const DECODED_GROUPS = 2_000;
/** In a column without a type, a number sorts before every text. */
const BEFORE_ALL = 0;

const CACHE_KIB = 8 * 1024;

/** A database without a name spills what its cache cannot hold to a deleted temporary file. */
function location(): string {
  try {
    accessSync(tmpdir(), constants.W_OK);
    return '';
  } catch {
    return ':memory:';
  }
}

// All maps share one table, since a database has a fixed cost of its own.
// The transaction never ends: each commit would walk the whole cache.
const database = new DatabaseSync(location());
database.exec(`
  PRAGMA journal_mode = OFF;
  PRAGMA cache_size = -${CACHE_KIB};
  CREATE TABLE entry (map, grp, key, value, PRIMARY KEY (map, grp, key)) WITHOUT ROWID;
  BEGIN`);
const sql = (text: string) => database.prepare(text);
const IN_GROUP = 'WHERE map = ? AND grp = ?';
const statements = {
  get: sql(`SELECT value FROM entry ${IN_GROUP} AND key = ?`),
  group: sql(`SELECT key, value FROM entry ${IN_GROUP} ORDER BY key`),
  keys: sql(
    `SELECT key FROM entry ${IN_GROUP} AND key > ? ORDER BY key LIMIT ${KEYS_PER_READ}`,
  ),
  nextGroup: sql('SELECT min(grp) AS grp FROM entry WHERE map = ? AND grp > ?'),
  insert: sql('INSERT OR IGNORE INTO entry VALUES (?, ?, ?, ?)'),
  update: sql(`UPDATE entry SET value = ? ${IN_GROUP} AND key = ?`),
  delete: sql(`DELETE FROM entry ${IN_GROUP} AND key = ?`),
  clear: sql('DELETE FROM entry WHERE map = ?'),
};
const unreachable = new FinalizationRegistry<number>(id =>
  statements.clear.run(id),
);
let mapCount = 0;

/**
 * Keeps its keys and values in a temporary SQLite table, in the order of the
 * keys. V8 lets the heap grow to four times what is live, so a byte costs less here.
 *
 * @public
 */
export class OffHeapGroupedMap<T> implements GroupedMap<T> {
  size = 0;
  readonly #id = ++mapCount;
  /** Groups that were lately read whole. Each lasts until the next full garbage collection. */
  readonly #decoded = new LRUCache<string, WeakRef<Map<string, T>>>({
    // `max` would reserve room for all of them at once.
    maxSize: DECODED_GROUPS,
    sizeCalculation: () => 1,
  });

  constructor(private readonly codec: Codec<T> = compressedJson()) {
    unreachable.register(this, this.#id);
  }

  get(group: string, key: string): T | undefined {
    const decoded = this.#decoded.get(group)?.deref();
    return decoded ? decoded.get(key) : this.copyOf(group, key);
  }

  /** Like `get`, but no other caller has the value. */
  copyOf(group: string, key: string): T | undefined {
    if (this.size === 0) return undefined;
    const row = statements.get.get(this.#id, group, key);
    return row && this.codec.decode(row.value as string);
  }

  set(group: string, key: string, value: T | undefined): void {
    const id = this.#id;
    const decoded = this.#decoded.get(group)?.deref();
    // A new key would be out of order there.
    if (!decoded?.has(key)) this.#decoded.delete(group);
    if (value === undefined) {
      if (this.size > 0 && statements.delete.run(id, group, key).changes)
        this.size--;
      decoded?.delete(key);
      return;
    }
    const text = this.codec.encode(value);
    if (statements.insert.run(id, group, key, text).changes) this.size++;
    else statements.update.run(text, id, group, key);
    decoded?.set(key, this.codec.decode(text));
  }

  group(group: string): ReadonlyMap<string, T> {
    const decoded = this.#decoded.get(group)?.deref();
    if (decoded) return decoded;
    const values = new Map<string, T>();
    for (const { key, value } of statements.group.all(this.#id, group))
      values.set(key as string, this.codec.decode(value as string));
    if (values.size > 0) this.#decoded.set(group, new WeakRef(values));
    return values;
  }

  *groups(): Generator<string, undefined> {
    let group = statements.nextGroup.get(this.#id, BEFORE_ALL)?.grp;
    while (typeof group === 'string') {
      yield group;
      group = statements.nextGroup.get(this.#id, group)?.grp;
    }
  }

  *keys(group: string): Generator<string, undefined> {
    for (let after: string | number = BEFORE_ALL; this.size > 0;) {
      const rows = statements.keys.all(this.#id, group, after);
      for (const { key } of rows) yield (after = key as string);
      if (rows.length < KEYS_PER_READ) return;
    }
  }

  clear(): void {
    statements.clear.run(this.#id);
    this.#decoded.clear();
    this.size = 0;
  }
}
