import {
  coreServices,
  createBackendPlugin,
} from '@backstage/backend-plugin-api';
import {
  actionsRegistryServiceRef,
  metricsServiceRef,
} from '@backstage/backend-plugin-api/alpha';
import { catalogServiceRef } from '@backstage/plugin-catalog-node';
import { notificationService } from '@backstage/plugin-notifications-node';
import { signalsServiceRef } from '@backstage/plugin-signals-node';
import { capstanPermissions } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  capstanDeliveryExtensionPoint,
  capstanRolloutExtensionPoint,
  capstanMicrofrontendServerExtensionPoint,
  capstanWorkloadKindsExtensionPoint,
  graphServiceRef,
  microfrontendIndexServiceRef,
  mirrorServiceRef,
  observeMirror,
  operatorIndexServiceRef,
  readCapstanConfig,
  type MicrofrontendServer,
  type WorkloadKind,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { collectSuppliers } from './features/clusters/collectSuppliers';
import { observeProblems } from './features/clusters/observeProblems';
import { ProblemList } from './features/clusters/ProblemList';
import { clustersRouter } from './features/clusters/router';
import { startFormController } from './features/forms/controller/startFormController';
import { startForms } from './features/forms/startForms';
import { Access } from './http/Access';
import { mountFarmApi } from './farm/farmApi';
import { farmRolloutsRouter } from './farm/rolloutsRouter';
import { limitRequests } from './http/limitRequests';
import { startController } from './features/microfrontends/controller/startController';
import { startMicrofrontendPortal } from './features/microfrontends/portal/startPortal';
import { startOperators } from './features/operators/startOperators';
import { startPolicy } from './features/policy/startPolicy';
import { startRemoval } from './features/removal/startRemoval';
import { ProviderRegistry } from './features/deployments/ProviderRegistry';
import { startDeployments } from './features/deployments/startDeployments';
import { addBuiltInProviders } from './providers';
import { OwnershipIndex } from './ownership/OwnershipIndex';
import { Sights } from './ownership/Sights';
import { Tenants } from './ownership/Tenants';
import { Visibility } from './ownership/Visibility';
import { SignalPublisher } from './subscriptions/SignalPublisher';
import { Subscriptions } from './subscriptions/Subscriptions';
import { signalChanges } from './subscriptions/signalChanges';
import { Deployments } from './workloads/Deployments';
import { WorkloadIndex } from './workloads/WorkloadIndex';
import { LiveEntities } from './workloads/LiveEntities';
import { workloadsRouter } from './workloads/router';
import { LeaderTasks } from './leader/LeaderTasks';

/**
 * Serves live Kubernetes data to the Capstan pages.
 *
 * @public
 */
export const capstanPlugin = createBackendPlugin({
  pluginId: 'capstan',
  register(env) {
    const addSuppliersTo = collectSuppliers(env);
    const workloadKinds: WorkloadKind[] = [];
    env.registerExtensionPoint(capstanWorkloadKindsExtensionPoint, {
      addWorkloadKind: kind => void workloadKinds.push(kind),
    });
    const providers = new ProviderRegistry();
    env.registerExtensionPoint(capstanDeliveryExtensionPoint, providers);
    env.registerExtensionPoint(capstanRolloutExtensionPoint, providers);
    let microfrontendServer: MicrofrontendServer | undefined;
    env.registerExtensionPoint(capstanMicrofrontendServerExtensionPoint, {
      setServer: server => void (microfrontendServer = server),
    });

    env.registerInit({
      deps: {
        actionsRegistry: actionsRegistryServiceRef,
        auditor: coreServices.auditor,
        auth: coreServices.auth,
        catalog: catalogServiceRef,
        database: coreServices.database,
        discovery: coreServices.discovery,
        graph: graphServiceRef,
        httpAuth: coreServices.httpAuth,
        httpRouter: coreServices.httpRouter,
        lifecycle: coreServices.lifecycle,
        logger: coreServices.logger,
        metrics: metricsServiceRef,
        microfrontends: microfrontendIndexServiceRef,
        mirror: mirrorServiceRef,
        notifications: notificationService,
        operators: operatorIndexServiceRef,
        permissions: coreServices.permissions,
        permissionsRegistry: coreServices.permissionsRegistry,
        rootConfig: coreServices.rootConfig,
        rootHttpRouter: coreServices.rootHttpRouter,
        rootLifecycle: coreServices.rootLifecycle,
        signals: signalsServiceRef,
        urlReader: coreServices.urlReader,
        userInfo: coreServices.userInfo,
      },
      async init(services) {
        const { auth, catalog, httpRouter, lifecycle, logger, mirror } =
          services;
        const config = readCapstanConfig(services.rootConfig);
        addSuppliersTo(mirror);
        for (const kind of workloadKinds) services.graph.addWorkloadKind(kind);
        services.permissionsRegistry.addPermissions(capstanPermissions);

        const access = new Access(
          services.httpAuth,
          services.permissions,
          catalog,
          auth,
          services.userInfo,
        );
        const workloads = new WorkloadIndex(services.graph, config.workloads);
        const publisher = new SignalPublisher(services.signals, logger);
        const subscriptions = new Subscriptions(publisher);
        const entities = new LiveEntities(access, workloads, subscriptions);
        const deployments = new Deployments(workloads, entities);

        const barrier = limitRequests(
          async request => access.nameOf(await access.credentialsOf(request)),
          config.requestsPerMinute,
        );
        httpRouter.use(barrier);
        httpRouter.use(workloadsRouter(access, deployments));
        const problems = new ProblemList(workloads, catalog, auth, mirror);
        observeMirror(mirror, services.metrics);
        observeProblems(problems, mirror, services.metrics);

        const ownership = new OwnershipIndex(mirror, workloads, catalog, auth);
        const { permissions } = services;
        const visibility = new Visibility(
          access,
          ownership,
          permissions,
          catalog,
        );
        const leaderTasks = new LeaderTasks();
        const shared = {
          ...services,
          access,
          subscriptions,
          config,
          deployments,
          entities,
          farmApi: mountFarmApi(httpRouter, services.rootHttpRouter, barrier),
          workloads,
          ownership,
          sights: new Sights({ access, permissions, visibility }),
          tenants: new Tenants({ auth, catalog, workloads }),
          visibility,
          leaderTasks,
        };
        lifecycle.addShutdownHook(signalChanges({ ...shared, publisher }));
        httpRouter.use(clustersRouter(shared, problems));
        addBuiltInProviders(providers, shared);
        const details = startDeployments(shared, providers);
        shared.farmApi.use(farmRolloutsRouter(shared, details));
        startPolicy(shared);
        startRemoval(shared);
        startOperators(shared);
        startMicrofrontendPortal(shared, microfrontendServer);
        startController(shared);
        const deliveryFailures = () => details?.deliveries.failures() ?? [];
        startFormController(
          shared,
          await startForms({ ...shared, deliveryFailures }),
        );
        await leaderTasks.start(services);
      },
    });
  },
});
