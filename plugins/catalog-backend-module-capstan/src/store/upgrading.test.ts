import { openDatabase } from '@capstan-gitops/backstage-plugin-capstan-node';
import createKnex from 'knex';
import { migrations } from './migrations';
import { openTables } from './tables';

const names = Object.keys(migrations);

it.each(names.slice(1, -1))(
  'keeps what was stored under %s, and adds every later table',
  async last => {
    const knex = createKnex({
      client: 'better-sqlite3',
      connection: { filename: ':memory:' },
      useNullAsDefault: true,
    });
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
      const rows = await Promise.all(Object.values(tables).map(it => it.all()));
      expect(rows.flatMap(it => [...it])).toEqual([['cart', record]]);
    } finally {
      await knex.destroy();
    }
  },
);
