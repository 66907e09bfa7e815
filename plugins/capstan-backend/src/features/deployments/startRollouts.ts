import type {
  AuditorService,
  AuthService,
  HttpRouterService,
  LoggerService,
  PermissionsService,
} from '@backstage/backend-plugin-api';
import type { ActionsRegistryService } from '@backstage/backend-plugin-api/alpha';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import type { NotificationService } from '@backstage/plugin-notifications-node';
import type {
  CapstanConfig,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { Router } from 'express';
import type { Access } from '../../http/Access';
import { switchedOff } from '../../http/switchedOff';
import type { OwnershipIndex } from '../../ownership/OwnershipIndex';
import type { Visibility } from '../../ownership/Visibility';
import type { Subscriptions } from '../../subscriptions/Subscriptions';
import type { Deployments } from '../../workloads/Deployments';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';
import type { LiveEntities } from '../../workloads/LiveEntities';
import type { LeaderTasks } from '../../leader/LeaderTasks';
import { ActionRights } from './actions/ActionRights';
import { actionsRouter } from './actions/router';
import { SeenVersions } from './actions/SeenVersions';
import { Environments } from './lists/Environments';
import { environmentsRouter } from './lists/environmentsRouter';
import { farmRolloutsRouter } from './lists/farmRouter';
import { SentNotifications } from './notifications/SentNotifications';
import { Notifier } from './notifications/Notifier';
import { registerActions } from './registerActions';
import { Details } from './status/Details';
import { withDetails } from './status/withDetails';

interface RolloutServices {
  access: Access;
  actionsRegistry: ActionsRegistryService;
  subscriptions: Subscriptions;
  auditor: AuditorService;
  auth: AuthService;
  catalog: CatalogService;
  config: CapstanConfig;
  deployments: Deployments;
  entities: LiveEntities;
  farmApi: Router;
  workloads: WorkloadIndex;
  httpRouter: HttpRouterService;
  logger: LoggerService;
  mirror: MirrorService;
  notifications: NotificationService;
  permissions: PermissionsService;
  ownership: OwnershipIndex;
  visibility: Visibility;
  leaderTasks: LeaderTasks;
}

const answerOff = switchedOff('Rollouts', ['rollouts', 'workloads']);

/** Wires the rollouts feature. */
export function startRollouts(services: RolloutServices): void {
  const {
    access,
    config,
    deployments,
    workloads,
    httpRouter,
    mirror,
    subscriptions,
    visibility,
  } = services;
  if (!config.rollouts.enabled || !config.workloads.enabled) {
    httpRouter.use(Router().get('/environments', answerOff));
    services.farmApi.get('/rollouts', answerOff);
    return;
  }

  const details = new Details(mirror, workloads, config);
  const rights = new ActionRights(
    { ...services, details },
    config.rollouts.actions,
  );
  const versions = new SeenVersions();
  if (rights.isEnabled)
    workloads.onEachVersion('Rollout', (object, it) =>
      versions.note(object, it),
    );
  const environments = new Environments(
    access,
    mirror,
    workloads,
    details,
    visibility,
  );
  const parts = {
    ...services,
    details,
    environments,
    rights,
    versions,
  };

  services.entities.alsoFollow(placed => details.relatedTo(placed));
  deployments.decorateWith(withDetails(details, rights));
  httpRouter.use(environmentsRouter(access, environments, subscriptions));
  httpRouter.use(actionsRouter(parts));
  services.farmApi.use(farmRolloutsRouter(parts));
  registerActions(services.actionsRegistry, deployments, environments);
  details.onChange(({ objects, showsInList }) => {
    subscriptions.changed('deployments', { objects });
    if (showsInList) subscriptions.changed('environments');
  });
  if (config.rollouts.notifications.enabled) {
    services.leaderTasks.add(
      async (knex, lease) =>
        new Notifier(parts, await SentNotifications.load(knex, lease)),
    );
  }
}
