import {
  coreServices,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import { metricsServiceRef } from '@backstage/backend-plugin-api/alpha';
import {
  catalogProcessingExtensionPoint,
  type EntityProviderConnection,
} from '@backstage/plugin-catalog-node';
import {
  capstanEntitySourcesExtensionPoint,
  formSourcesServiceRef,
  graphServiceRef,
  infrastructureIndexServiceRef,
  instanceLinksServiceRef,
  microfrontendIndexServiceRef,
  mirrorServiceRef,
  observeMirror,
  openDatabase,
  operatorIndexServiceRef,
  readCapstanConfig,
  LeaderLease,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { CatalogFileReader } from './files/CatalogFileReader';
import { templateSource } from './forms/templateSource';
import { microfrontendSource } from './microfrontends/microfrontendSource';
import { operatorSource } from './operators/operatorSource';
import { PROVIDER_NAME } from './providerNames';
import { holdsRouter } from './removal/holdsRouter';
import { SourceRegistry } from './sources/SourceRegistry';
import { startLeader } from './startLeader';
import { warnOfEndlessLocks } from './store/endlessLocks';
import { migrations } from './store/migrations';
import { openTables } from './store/tables';
import { workloadSource } from './workloads/workloadSource';
import { accessAsPlugin } from './writer/CatalogAccess';
import { CatalogView } from './writer/CatalogView';
import { FactsProcessor } from './writer/FactsProcessor';
import { ProcessingQueue } from './writer/ProcessingQueue';
import { WriterMetrics } from './writer/WriterMetrics';

/**
 * Keeps the catalog true to the workloads and operators in the clusters.
 *
 * @public
 */
export const catalogModuleCapstan = createBackendModule({
  pluginId: 'catalog',
  moduleId: 'capstan',
  register(env) {
    const registry = new SourceRegistry();
    env.registerExtensionPoint(capstanEntitySourcesExtensionPoint, registry);
    env.registerInit({
      deps: {
        auth: coreServices.auth,
        database: coreServices.database,
        discovery: coreServices.discovery,
        formSources: formSourcesServiceRef,
        graph: graphServiceRef,
        httpAuth: coreServices.httpAuth,
        httpRouter: coreServices.httpRouter,
        infrastructure: infrastructureIndexServiceRef,
        instances: instanceLinksServiceRef,
        lifecycle: coreServices.lifecycle,
        logger: coreServices.logger,
        metrics: metricsServiceRef,
        microfrontends: microfrontendIndexServiceRef,
        mirror: mirrorServiceRef,
        operators: operatorIndexServiceRef,

        processing: catalogProcessingExtensionPoint,
        rootConfig: coreServices.rootConfig,
        rootLifecycle: coreServices.rootLifecycle,
        urlReader: coreServices.urlReader,
      },
      async init(deps) {
        const { graph, metrics, mirror, processing, rootConfig } = deps;
        const config = readCapstanConfig(rootConfig);
        const settings = config.workloads;
        const logger = deps.logger.child({ module: 'capstan' });
        const knex = await openDatabase(deps.database, migrations);
        const tables = openTables(knex);

        const builtIn = [
          operatorSource({ ...deps, config }),
          microfrontendSource({ ...deps, config }),
        ];
        const added = registry.list(logger);

        // Registered even when the feature is off, or the catalog would delete its entities.
        let connection: EntityProviderConnection | undefined;
        processing.addProcessor(
          new FactsProcessor(tables.ledger, [
            workloadSource(settings),
            ...builtIn,
            ...added,
          ]),
        );
        processing.addEntityProvider({
          getProviderName: () => PROVIDER_NAME,
          async connect(established) {
            connection = established;
          },
        });
        if (!settings.enabled) return;

        deps.httpRouter.use(holdsRouter(deps.httpAuth, knex, tables));
        await warnOfEndlessLocks(knex, logger);
        observeMirror(mirror, metrics);
        const lease = new LeaderLease(knex, logger);
        // The Capstan backend starts the same sources, and logs their errors.
        const startForms = () =>
          deps.formSources.start({
            openDatabase: async () => knex,
            logger,
            logsErrors: false,
            urlReader: deps.urlReader,
          });
        const options = {
          config,
          fileReader: new CatalogFileReader(
            deps.urlReader,
            rootConfig,
            settings.catalogUrl,
          ),
          graph,
          instances: deps.instances,
          lease,
          logger,
          metrics: new WriterMetrics(metrics),
          mirror,
          processingQueue: new ProcessingQueue(knex, logger),
          sources: [
            ...builtIn,
            templateSource(startForms, config.forms),
            ...added,
          ],
          tables,
          view: new CatalogView(
            accessAsPlugin(deps),
            settings.annotationPrefix,
          ),
        };
        // By then every module has added its kinds of workload.
        deps.rootLifecycle.addStartupHook(() => {
          // A provider that is disabled in catalog.providerOptions is never connected.
          const connected = connection && { ...options, connection };
          if (connected) lease.start(() => startLeader(connected));
        });
        deps.lifecycle.addShutdownHook(() => lease.stop());
      },
    });
  },
});
