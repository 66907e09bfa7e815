import {
  coreServices,
  createServiceFactory,
} from '@backstage/backend-plugin-api';
import { NotFoundError } from '@backstage/errors';
import type { Knex } from 'knex';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Where the sample's repository was. Nothing is sent there: `fileReaderStandIn` answers. */
export const GIT_HOST = '127.0.0.1:7208';
export const FILES_URL = `http://${GIT_HOST}/shop/raw/main/`;

/** The newest migration of the catalog that the release ran with. */
const LAST_CATALOG_MIGRATION = '20261013000000_final_entity_generations.js';
const CATALOG = dirname(
  require.resolve('@backstage/plugin-catalog-backend/package.json'),
);

/** The lines of one of the release's records. */
export const recorded = (name: string) =>
  readFileSync(join(__dirname, '885ffb2', `${name}.jsonl`), 'utf8')
    .trim()
    .split('\n')
    .map(line => JSON.parse(line));

export const fileReaderStandIn = createServiceFactory({
  service: coreServices.urlReader,
  deps: {},
  factory() {
    const files = new Map(recorded('files'));
    return {
      async readUrl(url: string) {
        const text = files.get(url.replace(FILES_URL, ''));
        if (!text) throw new NotFoundError(url);
        return { buffer: async () => Buffer.from(text) };
      },
      async search(url: string) {
        const { buffer } = await this.readUrl(url);
        return { files: [{ url, content: buffer }], etag: '' };
      },
    };
  },
});

function createCatalogTables(knex: Knex) {
  const folder = join(CATALOG, 'migrations');
  return knex.migrate.latest({
    migrationSource: {
      getMigrations: async () =>
        readdirSync(folder)
          .filter(it => it.endsWith('.js') && it <= LAST_CATALOG_MIGRATION)
          .sort(),
      getMigrationName: name => name,
      getMigration: async name => require(join(folder, name)),
    },
  });
}

/** The catalog derives these from its entities, so the record leaves them out. */
async function fillDerivedTables(knex: Knex) {
  const { buildEntitySearch } = require(
    join(CATALOG, 'dist/database/operations/stitcher/buildEntitySearch.cjs.js'),
  );
  const entities = await knex('final_entities');
  const rows = entities.flatMap(it =>
    buildEntitySearch(it.entity_id, JSON.parse(it.final_entity)),
  );
  await knex.batchInsert('search', rows, 200);
  await knex('catalog_generation_counter').update({
    generation: Math.max(...entities.map(it => Number(it.generation))),
  });
}

/** Fills an empty database with what the release wrote for one plugin. */
export async function restore(
  knex: Knex,
  dialect: 'sqlite' | 'postgres',
  plugin: 'catalog' | 'capstan',
) {
  if (plugin === 'catalog') await createCatalogTables(knex);
  for (const [owner, language, statement] of recorded('schema'))
    if (owner === plugin && language === dialect) await knex.raw(statement);
  for (const [table, row] of recorded(plugin)) {
    // SQLite keeps this time as a number.
    if (row.migration_time) row.migration_time = new Date(row.migration_time);
    await knex(table).insert(row);
  }
  if (plugin === 'catalog') await fillDerivedTables(knex);
}
