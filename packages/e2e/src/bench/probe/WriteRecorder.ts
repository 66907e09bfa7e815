import type { DatabaseService } from '@backstage/backend-plugin-api';

const LOG = 'bench_writes';

// Capstan's ledger is written before each mutation, so it also shows those that
// the catalog drops because the entity is the same.
const WATCHED = [
  { table: 'capstan_entities', ref: 'key', columns: 'value' },
  {
    table: 'refresh_state',
    ref: 'entity_ref',
    columns: 'unprocessed_entity, processed_entity',
  },
  { table: 'final_entities', ref: 'entity_ref', columns: 'final_entity' },
];

const TRIGGERS = WATCHED.flatMap(({ table, ref, columns }) =>
  [
    ['INSERT', 'NEW'],
    [`UPDATE OF ${columns}`, 'NEW'],
    ['DELETE', 'OLD'],
  ].map(([event, row], index) => ({
    name: `${LOG}_${table}_${index}`,
    body: `AFTER ${event} ON ${table} BEGIN INSERT INTO ${LOG} VALUES (${row}."${ref}"); END`,
  })),
);

/** Notes each written entity with SQLite triggers, which outlast a restart. */
export class WriteRecorder {
  constructor(private readonly database: DatabaseService) {}

  start(): Promise<void> {
    return this.#run([
      `CREATE TABLE ${LOG} (ref TEXT)`,
      ...TRIGGERS.map(({ name, body }) => `CREATE TRIGGER ${name} ${body}`),
    ]);
  }

  async refs(): Promise<string[]> {
    const knex = await this.database.getClient();
    return knex(LOG).distinct().pluck('ref');
  }

  stop(): Promise<void> {
    return this.#run([
      ...TRIGGERS.map(({ name }) => `DROP TRIGGER ${name}`),
      `DROP TABLE ${LOG}`,
    ]);
  }

  async #run(statements: string[]): Promise<void> {
    const knex = await this.database.getClient();
    await knex.transaction(async tx => {
      for (const statement of statements) await tx.raw(statement);
    });
  }
}
