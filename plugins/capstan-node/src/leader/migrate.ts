import type { DatabaseService } from '@backstage/backend-plugin-api';
import type { Knex } from 'knex';

/**
 * Migrations by name. They run in the order of their keys, and a released one never changes. None is ever undone.
 *
 * @public
 */
export type Migrations = Record<string, Knex.Migration>;

/** Knex requires a `down`. */
const refuseRollback = () =>
  Promise.reject(new Error('Migrations cannot be undone'));

/**
 * Opens a plugin's database and brings Capstan's tables in it up to date.
 *
 * @public
 */
export async function openDatabase(
  database: DatabaseService,
  migrations: Migrations,
): Promise<Knex> {
  const knex = await database.getClient();
  if (database.migrations?.skip) return knex;
  const history = {
    // A catalog module shares the catalog's database, but not its history.
    tableName: 'capstan_migrations',
    migrationSource: {
      getMigrations: async () => Object.keys(migrations),
      getMigrationName: (name: string) => name,
      getMigration: async (name: string) => ({
        down: refuseRollback,
        ...migrations[name],
      }),
    },
  };
  if (knex.client.dialect !== 'postgresql') {
    await knex.migrate.latest(history);
    return knex;
  }
  // Knex has a lock of its own, but replicas that start together race to create it.
  await knex.transaction(async tx => {
    await tx.raw(
      "select pg_advisory_xact_lock(hashtext('capstan_migrations'))",
    );
    await tx.migrate.latest(history);
  });
  return knex;
}
