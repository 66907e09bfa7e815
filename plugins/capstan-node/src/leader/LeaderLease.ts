import type { LoggerService } from '@backstage/backend-plugin-api';
import { stringifyError } from '@backstage/errors';
import type { Knex } from 'knex';
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import type { Migrations } from './migrate';

const TABLE = 'capstan_lease';
const REPLACED = 'Another replica is the writer now';

interface LeaseRow {
  id: number;
  /** Host name, process id and a random part. */
  holder: string;
  /** Changes with every renewal. Replicas time it by their own clocks, so skew is harmless. */
  beat: string;
}

/**
 * The table that {@link LeaderLease} needs.
 *
 * @public
 */
export const leaseMigration: Migrations[string] = {
  async up(knex) {
    await knex.schema.createTable(TABLE, table => {
      table.integer('id').primary();
      table.string('holder').notNullable();
      table.string('beat').notNullable();
    });
    await knex<LeaseRow>(TABLE).insert({ id: 1, holder: '', beat: '' });
  },
};

/**
 * What the elected replica runs until it loses the lease.
 *
 * @public
 */
export interface RunningTask {
  stop(): Promise<void>;
}

/**
 * Elects one replica to write, through a row in the plugin's database.
 *
 * @public
 */
export class LeaderLease {
  readonly #id = `${hostname().slice(0, 200)} ${process.pid} ${randomUUID()}`;
  readonly #stopping = new AbortController();
  #campaign?: Promise<void>;
  #seen?: { beat: string; at: number };
  #lastError?: string;

  constructor(
    private readonly knex: Knex,
    private readonly logger: LoggerService,
    private readonly timing = { renewMs: 2_000, expireMs: 15_000 },
  ) {}

  /** Calls `begin` each time that this replica is elected. */
  start(begin: () => Promise<RunningTask>): void {
    this.#campaign = this.#run(begin);
  }

  /** Stops the running task and frees the lease, so that another replica takes over at once. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#campaign;
  }

  /**
   * Runs a transaction, unless another replica has taken over. When it
   * resolves, no replica can take over for some seconds yet.
   */
  async transaction(
    work: (tx: Knex.Transaction) => Promise<void>,
  ): Promise<void> {
    const startedAt = performance.now();
    await this.knex.transaction(async tx => {
      if (this.knex.client.dialect === 'postgresql') {
        // A frozen leader's locks would otherwise block its successor.
        await tx.raw("set local idle_in_transaction_session_timeout = '10s'");
      }
      if (!(await this.#renew(tx))) throw new Error(REPLACED);
      await work(tx);
    });
    // If this process was frozen, the commit may be long past and the lease lost since.
    const isOld = performance.now() - startedAt > this.timing.expireMs / 2;
    if (isOld && !(await this.#renew(this.knex))) throw new Error(REPLACED);
  }

  async #run(begin: () => Promise<RunningTask>): Promise<void> {
    const { signal } = this.#stopping;
    let running: RunningTask | undefined;
    while (!signal.aborted) {
      try {
        const holds =
          (await this.#renew(this.knex)) ||
          (!running && (await this.#acquire()));
        if (holds && !running) {
          running = await begin();
          this.logger.info('This replica is now the writer');
        } else if (!holds && running) {
          const ended = running;
          running = undefined;
          await ended.stop();
          this.logger.warn('Another replica has taken over as the writer');
        }
        this.#lastError = undefined;
      } catch (error) {
        this.#report(error);
      }
      await delay(this.timing.renewMs, undefined, { signal }).catch(() => {});
    }
    await running?.stop();
    await this.knex<LeaseRow>(TABLE)
      .where({ holder: this.#id })
      .update({ holder: '' })
      .catch(error => this.#report(error));
  }

  async #renew(knex: Knex): Promise<boolean> {
    const renewed = await knex<LeaseRow>(TABLE)
      .where({ holder: this.#id })
      .update({ beat: randomUUID() });
    return renewed > 0;
  }

  async #acquire(): Promise<boolean> {
    const [{ holder, beat }] = await this.knex<LeaseRow>(TABLE).select();
    // SQLite serves one process, so a holder found at start-up has crashed.
    const isLeftOver = !this.#seen && this.knex.client.dialect === 'sqlite3';
    if (this.#seen?.beat !== beat) this.#seen = { beat, at: performance.now() };
    const hasExpired =
      performance.now() - this.#seen.at >= this.timing.expireMs;
    if (holder && !isLeftOver && !hasExpired) return false;
    const taken = await this.knex<LeaseRow>(TABLE)
      .where({ holder, beat })
      .update({ holder: this.#id, beat: randomUUID() });
    return taken > 0;
  }

  #report(error: unknown): void {
    const message = stringifyError(error);
    if (message !== this.#lastError)
      this.logger.warn(
        `The writer election failed and will be retried: ${message}`,
      );
    this.#lastError = message;
  }
}
