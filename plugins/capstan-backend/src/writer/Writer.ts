import type {
  DatabaseService,
  LoggerService,
  RootLifecycleService,
} from '@backstage/backend-plugin-api';
import {
  katalogsMigration,
  leaseMigration,
  openDatabase,
  WriterLease,
  type Migrations,
  type Term,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Knex } from 'knex';
import {
  episodesMigration,
  pendingScopeMigration,
} from '../rollouts/notifications/Episodes';

export const migrations: Migrations = {
  '0001_lease': leaseMigration,
  '0002_episodes': episodesMigration,
  '0002_episodes_pending_scope': pendingScopeMigration,
  '0003_katalogs': katalogsMigration,
};

type Duty = (knex: Knex, lease: WriterLease) => Promise<Term>;

async function beginAll(duties: Duty[], knex: Knex, lease: WriterLease) {
  const terms: Term[] = [];
  const stop = async () => {
    await Promise.all(terms.map(term => term.stop()));
  };
  try {
    for (const duty of duties) terms.push(await duty(knex, lease));
  } catch (error) {
    await stop();
    throw error;
  }
  return { stop };
}

/** Runs, on the one replica that is elected, whatever this plugin must not do twice. */
export class Writer {
  readonly #duties: Duty[] = [];

  add(duty: Duty): void {
    this.#duties.push(duty);
  }

  /** Call it after every `add`. Without any duty, no database is opened. */
  async start(services: {
    database: DatabaseService;
    logger: LoggerService;
    rootLifecycle: RootLifecycleService;
  }): Promise<void> {
    if (this.#duties.length === 0) return;
    const { database, logger, rootLifecycle } = services;
    const knex = await openDatabase(database, migrations);
    const lease = new WriterLease(knex, logger);
    // Duties call other plugins, so they wait until all have started.
    rootLifecycle.addStartupHook(() =>
      lease.start(() => beginAll(this.#duties, knex, lease)),
    );
    rootLifecycle.addBeforeShutdownHook(() => lease.stop());
  }
}
