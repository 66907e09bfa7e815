import { coreServices } from '@backstage/backend-plugin-api';
import {
  actionsRegistryServiceRef,
  metricsServiceRef,
} from '@backstage/backend-plugin-api/alpha';
import { ScmIntegrations } from '@backstage/integration';
import { catalogServiceRef } from '@backstage/plugin-catalog-node';
import { notificationService } from '@backstage/plugin-notifications-node';
import { signalsServiceRef } from '@backstage/plugin-signals-node';
import {
  formSourcesServiceRef,
  graphServiceRef,
  infrastructureIndexServiceRef,
  instanceLinksServiceRef,
  microfrontendIndexServiceRef,
  mirrorServiceRef,
  operatorIndexServiceRef,
  readCapstanConfig,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import createRouter from 'express-promise-router';
import { CodeHosts } from '../git/hosts/CodeHosts';
import { Access } from '../http/Access';
import { limitRequests } from '../http/RateLimit';
import { LeaderTasks } from '../leader/LeaderTasks';
import { Notifiers } from '../notifications/Notifiers';
import { InstanceRights } from '../ownership/InstanceRights';
import { OwnershipIndex } from '../ownership/OwnershipIndex';
import { TenantLookup } from '../ownership/TenantLookup';
import { Visibility } from '../ownership/Visibility';
import { ReleaseStore } from '../releases/ReleaseStore';
import { SignalPublisher } from '../subscriptions/SignalPublisher';
import { Subscriptions } from '../subscriptions/Subscriptions';
import { Deployments } from '../workloads/Deployments';
import { LiveEntities } from '../workloads/LiveEntities';
import { WorkloadIndex } from '../workloads/WorkloadIndex';
import { signalChanges } from './signalChanges';

export const serviceRefs = {
  actionsRegistry: actionsRegistryServiceRef,
  auditor: coreServices.auditor,
  auth: coreServices.auth,
  catalog: catalogServiceRef,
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
};

type BackstageServices = {
  [Name in keyof typeof serviceRefs]: (typeof serviceRefs)[Name]['T'];
};

/** What every feature is given: Backstage's services, and the layers that features share. */
export type SharedServices = ReturnType<typeof startSharedServices>;

export function startSharedServices(services: BackstageServices) {
  const { userInfo } = services;
  const { auth, catalog, httpAuth, httpRouter, mirror, permissions } = services;
  const config = readCapstanConfig(services.rootConfig);
  const access = new Access(httpAuth, permissions, catalog, auth, userInfo);
  const workloads = new WorkloadIndex(services.graph, config.workloads);
  const ownership = new OwnershipIndex(mirror, workloads, catalog, auth);
  const publisher = new SignalPublisher(services.signals, services.logger);
  const subscriptions = new Subscriptions(publisher);
  const entities = new LiveEntities(access, workloads, subscriptions);
  const leaderTasks = new LeaderTasks();
  services.lifecycle.addShutdownHook(
    signalChanges({ mirror, ownership, publisher, subscriptions, workloads }),
  );

  const authenticateAndLimit = limitRequests(
    async request => access.nameOf(await access.credentialsOf(request)),
    config.requestsPerMinute,
  );
  httpRouter.use(authenticateAndLimit);
  // Features add Farm's routes to this. The root router does not authenticate, so it needs the authenticateAndLimit too.
  const farmApi = createRouter();
  httpRouter.use(createRouter().use('/v1/kubernetes', farmApi));
  services.rootHttpRouter.use(
    '/api/v1/kubernetes',
    createRouter().use(authenticateAndLimit, farmApi),
  );
  return {
    ...services,
    access,
    codeHosts: new CodeHosts(() =>
      ScmIntegrations.fromConfig(services.rootConfig),
    ),
    config,
    deployments: new Deployments(workloads, entities),
    entities,
    farmApi,
    instanceRights: new InstanceRights(
      workloads,
      config.infrastructure.ownersOnly,
    ),
    leaderTasks,
    notifiers: new Notifiers(services, leaderTasks),
    ownership,
    releaseStore: new ReleaseStore(services.database, workloads, config),
    subscriptions,
    tenantLookup: new TenantLookup({ auth, catalog, workloads }),
    visibility: new Visibility(access, ownership, permissions, catalog),
    workloads,
  };
}
