import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Knex } from 'knex';

const SETTING = 'idle_in_transaction_session_timeout';

/** Capstan bounds its own transactions, but cannot bound the catalog's. */
export async function warnOfEndlessLocks(
  knex: Knex,
  logger: LoggerService,
): Promise<void> {
  if (knex.client.dialect !== 'postgresql') return;
  const { rows } = await knex.raw<{ rows: { value: string }[] }>(
    'select current_setting(?) as value',
    [SETTING],
  );
  if (rows[0].value !== '0') return;
  logger.warn(
    `A replica that freezes inside a transaction would hold up the catalog for as long as it is frozen. With several replicas, set backend.database.connection.${SETTING} to 10000.`,
  );
}
