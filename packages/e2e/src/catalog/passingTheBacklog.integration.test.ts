import { createBackendModule } from '@backstage/backend-plugin-api';
import { catalogProcessingExtensionPoint } from '@backstage/plugin-catalog-node';
import { startPostgres, waitFor } from '@capstan-gitops/devcluster';
import createKnex from 'knex';
import { standIns } from '../routes/__testUtils__/standIns';
import { inMemorySqlite } from '../routes/__testUtils__/testBackend';
import { catalogStack } from './__testUtils__/catalogStack';
import { catalogInfo, entity, workload } from './__testUtils__/manifests';

const ROUTINE = Array.from({ length: 60 }, (_, at) => `routine-${at}`);
const EDITED = ['derived', 'new', 'registered'];
/** The catalog works on up to this many entities at once. */
const IN_FLIGHT = 10;

const refsOf = (names: string[]) => names.map(it => `component:default/${it}`);
const deployment = (name: string, more = {}) =>
  workload(`shop/${name}`, { component: name, owner: 'payments', ...more });

let postgres;
afterAll(() => postgres?.stop());

const DATABASES = {
  SQLite: async () => inMemorySqlite(),
  async PostgreSQL() {
    postgres = await startPostgres();
    const connection = { ...postgres.connection, database: 'postgres' };
    return createKnex({ client: 'pg', connection });
  },
};

describe.each(Object.keys(DATABASES))('on %s', name => {
  let database;
  let paused = Promise.resolve();
  let processed: string[] = [];

  const recorder = createBackendModule({
    pluginId: 'catalog',
    moduleId: 'recorder',
    register: env =>
      env.registerInit({
        deps: { processing: catalogProcessingExtensionPoint },
        async init({ processing }) {
          processing.addProcessor({
            getProcessorName: () => 'Recorder',
            async preProcessEntity(found) {
              processed.push(found.metadata.name);
              await paused;
              return found;
            },
          });
        },
      }),
  });

  const stack = catalogStack({
    clusters: ['staging'],
    on: {
      ...standIns,
      startBackend: options =>
        standIns.startBackend({
          ...options,
          features: [recorder],
          databases: { catalog: database },
        }),
    },
    async prepare() {
      database = await DATABASES[name]();
      await stack.clusters.staging.admin.apply(
        [...ROUTINE, 'derived'].map(it => deployment(it)),
      );
    },
  });

  it("processes edits before the catalog's overdue routine work", async () => {
    await stack.git.commit({
      'registered.yaml': catalogInfo(entity('Component', 'registered')),
    });
    await stack.register('registered.yaml');
    for (const it of [...ROUTINE, 'derived', 'registered'])
      await stack.eventually(it);

    let resume;
    paused = new Promise(resolve => (resume = resolve));
    processed = [];
    try {
      await database('refresh_state')
        .whereIn('entity_ref', refsOf(ROUTINE))
        .update({ next_update_at: '2020-01-01 00:00:00' });
      await waitFor(() => processed.length >= IN_FLIGHT);
      await stack.clusters.staging.admin.apply(
        EDITED.map(it => deployment(it, { description: 'edited' })),
      );
      await waitFor(async () => {
        const next = await database('refresh_state')
          .orderBy('next_update_at')
          .limit(EDITED.length)
          .pluck('entity_ref');
        expect(next.sort()).toEqual(refsOf(EDITED));
      });
    } finally {
      resume();
    }

    await stack.eventually('derived', { metadata: { description: 'edited' } });
    await stack.eventually('new');
    await stack.eventually('registered', {
      metadata: { annotations: { 'capstan/clusters': 'staging' } },
    });
    expect(processed.slice(0, 2 * IN_FLIGHT)).toEqual(
      expect.arrayContaining(EDITED),
    );
    await waitFor(() =>
      expect(processed).toEqual(expect.arrayContaining(ROUTINE)),
    );
  });
});
