import { openDatabase } from '@capstan-gitops/backstage-plugin-capstan-node';
import createKnex from 'knex';
import { migrations } from './migrations';
import { openTables } from './tables';

const names = Object.keys(migrations);

const inMemory = () =>
  createKnex({
    client: 'better-sqlite3',
    connection: { filename: ':memory:' },
    useNullAsDefault: true,
  });

const tableNames = knex =>
  knex('sqlite_master').where({ type: 'table' }).orderBy('name').pluck('name');

it.each(names.slice(1, -1))(
  'keeps what was stored under %s, and adds every later table',
  async last => {
    const [knex, fresh] = [inMemory(), inMemory()];
    const database = { getClient: async () => knex };
    const tables = openTables(knex);
    const record = { revision: 'a' };
    try {
      const earlier = Object.entries(migrations).slice(
        0,
        names.indexOf(last) + 1,
      );
      await openDatabase(database, Object.fromEntries(earlier));
      await knex.transaction(tx => tables.ledger.write(tx, [['cart', record]]));

      await openDatabase(database, migrations);
      await openDatabase({ getClient: async () => fresh }, migrations);
      expect([...(await tables.ledger.all())]).toEqual([['cart', record]]);
      expect(await tableNames(knex)).toEqual(await tableNames(fresh));
    } finally {
      await Promise.all([knex.destroy(), fresh.destroy()]);
    }
  },
);
