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
  microfrontendFleetServiceRef,
  mirrorServiceRef,
  observeMirror,
  operatorFleetServiceRef,
  readCapstanConfig,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { collectSuppliers } from './clusters/collectSuppliers';
import { observeProblems } from './clusters/observeProblems';
import { ProblemList } from './clusters/ProblemList';
import { clustersRouter } from './clusters/router';
import { startFormController } from './forms/controller/startFormController';
import { startForms } from './forms/startForms';
import { Access } from './http/Access';
import { mountFarmApi } from './http/farmApi';
import { limitRequests } from './http/limitRequests';
import { startMicrofrontendServer } from './microfrontends/server/startMicrofrontendServer';
import { startController } from './microfrontends/controller/startController';
import { startMicrofrontendPortal } from './microfrontends/portal/startPortal';
import { startOperators } from './operators/startOperators';
import { startPolicy } from './policy/startPolicy';
import { startRemoval } from './removal/startRemoval';
import { startRollouts } from './rollouts/startRollouts';
import { Roster } from './roster/Roster';
import { Sights } from './roster/Sights';
import { Tenants } from './roster/Tenants';
import { Visibility } from './roster/Visibility';
import { Announcer } from './signals/Announcer';
import { Audience } from './signals/Audience';
import { signalChanges } from './signals/signalChanges';
import { Deployments } from './workloads/Deployments';
import { Fleet } from './workloads/Fleet';
import { LiveEntities } from './workloads/LiveEntities';
import { workloadsRouter } from './workloads/router';
import { Writer } from './writer/Writer';

/**
 * Serves live Kubernetes data to the Capstan pages.
 *
 * @public
 */
export const capstanPlugin = createBackendPlugin({
  pluginId: 'capstan',
  register(env) {
    const addSuppliersTo = collectSuppliers(env);

    env.registerInit({
      deps: {
        actionsRegistry: actionsRegistryServiceRef,
        auditor: coreServices.auditor,
        auth: coreServices.auth,
        catalog: catalogServiceRef,
        database: coreServices.database,
        discovery: coreServices.discovery,
        httpAuth: coreServices.httpAuth,
        httpRouter: coreServices.httpRouter,
        lifecycle: coreServices.lifecycle,
        logger: coreServices.logger,
        metrics: metricsServiceRef,
        microfrontends: microfrontendFleetServiceRef,
        mirror: mirrorServiceRef,
        notifications: notificationService,
        operators: operatorFleetServiceRef,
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
        services.permissionsRegistry.addPermissions(capstanPermissions);

        const access = new Access(
          services.httpAuth,
          services.permissions,
          catalog,
          auth,
          services.userInfo,
        );
        const fleet = new Fleet(mirror, config.workloads);
        const audience = new Audience();
        const announcer = new Announcer(services.signals, logger);
        const entities = new LiveEntities(access, fleet, audience);
        const deployments = new Deployments(fleet, entities);
        lifecycle.addShutdownHook(
          signalChanges(mirror, fleet, audience, announcer),
        );

        const barrier = limitRequests(
          async request => access.nameOf(await access.credentialsOf(request)),
          config.requestsPerMinute,
        );
        httpRouter.use(barrier);
        httpRouter.use(workloadsRouter(access, deployments));
        const problems = new ProblemList(fleet, catalog, auth, mirror);
        observeMirror(mirror, services.metrics);
        observeProblems(problems, mirror, services.metrics);

        const roster = new Roster(mirror, fleet, catalog, auth);
        const { permissions } = services;
        const visibility = new Visibility(access, roster, permissions, catalog);
        const writer = new Writer();
        const shared = {
          ...services,
          access,
          announcer,
          audience,
          config,
          deployments,
          entities,
          farmApi: mountFarmApi(httpRouter, services.rootHttpRouter, barrier),
          fleet,
          roster,
          sights: new Sights({ access, permissions, visibility }),
          tenants: new Tenants({ auth, catalog, fleet }),
          visibility,
          writer,
        };
        httpRouter.use(clustersRouter(shared, problems));
        startRollouts(shared);
        startPolicy(shared);
        startRemoval(shared);
        startOperators(shared);
        startMicrofrontendPortal(shared);
        await startMicrofrontendServer(shared);
        startController(shared);
        startFormController(shared, await startForms(shared));
        await writer.start(services);
      },
    });
  },
});
