import {
  katalogsMigration,
  leaseMigration,
  type Migrations,
} from '@capstan-gitops/backstage-plugin-capstan-node';

const SENT_NOTIFICATIONS = 'capstan_episodes';

const episodesMigration: Migrations[string] = {
  async up(knex) {
    await knex.schema.createTable(SENT_NOTIFICATIONS, table => {
      table.string('key_hash', 64).primary();
      table.text('object').notNullable();
      table.string('episode_hash', 64).notNullable();
    });
  },
};

const pendingScopeMigration: Migrations[string] = {
  async up(knex) {
    await knex.schema.alterTable(SENT_NOTIFICATIONS, table =>
      table.string('pending_scope'),
    );
  },
};

/** The schema of this plugin's database. */
export const migrations: Migrations = {
  '0001_lease': leaseMigration,
  '0002_episodes': episodesMigration,
  '0002_episodes_pending_scope': pendingScopeMigration,
  '0003_katalogs': katalogsMigration,
};
