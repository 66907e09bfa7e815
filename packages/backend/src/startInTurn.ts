import {
  coreServices,
  createServiceFactory,
  createServiceRef,
} from '@backstage/backend-plugin-api';
import createKnex from 'knex';

/** After this, the replica that has the turn is taken to hang. */
const LONGEST_WAIT = '120s';

/**
 * Lets one replica at a time start its plugins. Those of Backstage fail when
 * two processes create their tables at the same moment.
 */
export const startInTurn = createServiceFactory({
  service: createServiceRef<object>({ id: 'host.startInTurn', scope: 'root' }),
  deps: {
    config: coreServices.rootConfig,
    lifecycle: coreServices.rootLifecycle,
    logger: coreServices.rootLogger,
  },
  async factory({ config, lifecycle, logger }) {
    const knex = createKnex({
      client: 'pg',
      connection: {
        ...config.get<object>('backend.database.connection'),
        database: 'postgres',
      },
      // The lock belongs to the connection, so that must stay open.
      pool: { min: 1, max: 1 },
    });
    await knex.raw(`set lock_timeout = '${LONGEST_WAIT}'`);
    await knex
      .raw("select pg_advisory_lock(hashtext('backstage start-up'))")
      .catch(error => logger.warn(`Starting out of turn: ${error}`));
    lifecycle.addStartupHook(() => knex.destroy());
    return {};
  },
});
