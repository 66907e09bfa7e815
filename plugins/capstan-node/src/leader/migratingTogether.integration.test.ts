import { startPostgres } from '@capstan-gitops/devcluster';
import createKnex from 'knex';
import { openDatabase } from './migrate';
import { leaseMigration } from './LeaderLease';

it('migrates an empty PostgreSQL once when replicas start together', async () => {
  const postgres = await startPostgres();
  const connection = { ...postgres.connection, database: 'postgres' };
  const clients = Array.from({ length: 5 }, () =>
    createKnex({ client: 'pg', connection }),
  );
  try {
    await Promise.all(clients.map(knex => knex.raw('select 1')));
    await Promise.all(
      clients.map(knex =>
        openDatabase({ getClient: async () => knex }, { one: leaseMigration }),
      ),
    );
    const [knex] = clients;
    expect(await knex('capstan_migrations').pluck('name')).toEqual(['one']);
    expect(await knex('capstan_lease').pluck('holder')).toEqual(['']);
  } finally {
    await Promise.all(clients.map(knex => knex.destroy()));
    await postgres.stop();
  }
});
