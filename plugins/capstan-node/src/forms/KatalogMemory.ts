import type { Knex } from 'knex';
import { createHash } from 'node:crypto';
import type { Migrations } from '../leader/migrate';

const TABLE = 'capstan_katalogs';

interface Row {
  file_hash: string;
  /** In base64, since a file may be UTF-16. */
  content: string;
  loaded_at: string;
}

export interface KatalogVersion {
  bytes: Buffer;
  loadedAt: string;
}

/**
 * Creates the table of a {@link KatalogStore}.
 *
 * @public
 */
export const katalogsMigration: Migrations[string] = {
  async up(knex) {
    await knex.schema.createTable(TABLE, table => {
      table.string('file_hash', 64).primary();
      table.text('content', 'longtext').notNullable();
      table.string('loaded_at', 32).notNullable();
    });
  },
  async down(knex) {
    await knex.schema.dropTable(TABLE);
  },
};

const hashOf = (id: string) => createHash('sha256').update(id).digest('hex');

/** The last good version of each Katalog. Any replica may write it. */
export class KatalogMemory {
  constructor(private readonly knex: Knex) {}

  async get(id: string): Promise<KatalogVersion | undefined> {
    const row = await this.knex<Row>(TABLE)
      .where({ file_hash: hashOf(id) })
      .first();
    return (
      row && {
        bytes: Buffer.from(row.content, 'base64'),
        loadedAt: row.loaded_at,
      }
    );
  }

  async set(id: string, { bytes, loadedAt }: KatalogVersion): Promise<void> {
    await this.knex<Row>(TABLE)
      .insert({
        file_hash: hashOf(id),
        content: bytes.toString('base64'),
        loaded_at: loadedAt,
      })
      .onConflict('file_hash')
      .merge();
  }
}
