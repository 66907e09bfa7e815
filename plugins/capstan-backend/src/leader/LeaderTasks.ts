import type {
  DatabaseService,
  LoggerService,
  RootLifecycleService,
} from '@backstage/backend-plugin-api';
import {
  openDatabase,
  LeaderLease,
  type RunningTask,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Knex } from 'knex';
import { migrations } from './migrations';

type LeaderTask = (knex: Knex, lease: LeaderLease) => Promise<RunningTask>;

async function beginAll(tasks: LeaderTask[], knex: Knex, lease: LeaderLease) {
  const running: RunningTask[] = [];
  const stop = async () => {
    await Promise.all(running.map(task => task.stop()));
  };
  try {
    for (const task of tasks) running.push(await task(knex, lease));
  } catch (error) {
    await stop();
    throw error;
  }
  return { stop };
}

/** Runs, on the one replica that is elected, whatever this plugin must not do twice. */
export class LeaderTasks {
  readonly #tasks: LeaderTask[] = [];

  add(task: LeaderTask): void {
    this.#tasks.push(task);
  }

  /** Call it after every `add`. Without any task, no database is opened. */
  async start(services: {
    database: DatabaseService;
    logger: LoggerService;
    rootLifecycle: RootLifecycleService;
  }): Promise<void> {
    if (this.#tasks.length === 0) return;
    const { database, logger, rootLifecycle } = services;
    const knex = await openDatabase(database, migrations);
    const lease = new LeaderLease(knex, logger);
    // Tasks call other plugins, so they wait until all have started.
    rootLifecycle.addStartupHook(() =>
      lease.start(() => beginAll(this.#tasks, knex, lease)),
    );
    rootLifecycle.addBeforeShutdownHook(() => lease.stop());
  }
}
