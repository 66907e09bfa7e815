import { toError } from '@backstage/errors';
import type { Knex } from 'knex';
import { createHash } from 'node:crypto';
import type { FormStorage } from '../extensions/formSources';
import type { Migrations } from '../leader/migrate';
import type { FormIndexOptions } from './types';

const TABLE = 'capstan_katalogs';

interface Row {
  file_hash: string;
  /** In base64, since a file may be UTF-16. */
  content: string;
  loaded_at: string;
}

/**
 * Creates the table behind {@link FormStorage}.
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
};

const hashOf = (id: string) => createHash('sha256').update(id).digest('hex');

export function createFormStorage(options: FormIndexOptions): FormStorage {
  let database: Promise<Knex> | undefined;
  const open = () => (database ??= options.openDatabase());
  return {
    async get(key) {
      const knex = await open();
      const row = await knex<Row>(TABLE)
        .where({ file_hash: hashOf(key) })
        .first();
      return (
        row && {
          bytes: Buffer.from(row.content, 'base64'),
          loadedAt: row.loaded_at,
        }
      );
    },
    async set(key, { bytes, loadedAt }) {
      try {
        const knex = await open();
        await knex<Row>(TABLE)
          .insert({
            file_hash: hashOf(key),
            content: bytes.toString('base64'),
            loaded_at: loadedAt,
          })
          .onConflict('file_hash')
          .merge();
        return true;
      } catch (error) {
        // The key may be a URL with a token, and the message would quote the content.
        options.logger.warn(
          `Forms could not be stored: ${toError(error).name}`,
        );
        return false;
      }
    },
  };
}
