import type { LoggerService } from '@backstage/backend-plugin-api';
import { stringifyError } from '@backstage/errors';
import type { Knex } from 'knex';

const TABLE = 'refresh_state';
const DUE_AT = 'next_update_at';
/** The catalog polls once a second, so a row that is later than this is in a backlog. */
const BACKLOG_SECONDS = 2;

/**
 * The catalog processes entities in the order in which they fell due, and a change
 * falls due now: behind all routine reprocessing that is overdue. It has no API for
 * going first, so this moves the due time in the catalog's own table.
 */
export class ProcessingQueue {
  #hasWarned = false;

  constructor(
    private readonly knex: Knex,
    private readonly logger: LoggerService,
  ) {}

  /** Puts those of the entities that are waiting ahead of any backlog. It never throws. */
  async moveToFront(entityRefs: string[]): Promise<void> {
    try {
      await this.#move(entityRefs);
    } catch (error) {
      if (!this.#hasWarned)
        this.logger.warn(
          `Changes could not be moved ahead of the catalog's routine processing, so they may appear late: ${stringifyError(error)}`,
        );
      this.#hasWarned = true;
    }
  }

  /**
   * Those of the entities that have no row. One that waits, or that a policy refuses,
   * has one. It never throws, and gives none if it cannot tell.
   */
  async unqueuedAmong(entityRefs: string[]): Promise<string[]> {
    const queued: string[] = await this.knex(TABLE)
      .whereIn('entity_ref', entityRefs)
      .pluck('entity_ref')
      .catch(() => entityRefs);
    return entityRefs.filter(ref => !queued.includes(ref));
  }

  async #move(entityRefs: string[]): Promise<void> {
    const { knex } = this;
    const isPostgres = knex.client.dialect === 'postgresql';
    const before = (time: Knex.Raw | Knex.QueryBuilder, seconds: number) =>
      knex.raw(
        isPostgres
          ? `? - interval '${seconds} seconds'`
          : `datetime(?, '-${seconds} seconds')`,
        [time],
      );
    const oldest = () => knex(TABLE).min(DUE_AT);
    // A row that the catalog has already taken is due in the future, and is left alone.
    const waiting = knex(TABLE)
      .select('entity_id')
      .whereIn('entity_ref', entityRefs)
      .where(DUE_AT, '<=', knex.fn.now());
    // Never waiting for a lock rules out a deadlock with the catalog's transactions.
    if (isPostgres) void waiting.forUpdate().skipLocked();
    await knex(TABLE)
      .whereIn('entity_id', waiting)
      .where(before(knex.fn.now(), BACKLOG_SECONDS), '>', oldest())
      .update({ [DUE_AT]: before(oldest(), 1) });
  }
}
