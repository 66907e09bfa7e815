import type {
  HttpRouterService,
  LifecycleService,
} from '@backstage/backend-plugin-api';
import type { ActionsRegistryService } from '@backstage/backend-plugin-api/alpha';
import type {
  CapstanConfig,
  MirrorService,
  OperatorFleetService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { Router } from 'express';
import type { Access } from '../http/Access';
import { switchedOff } from '../http/switchedOff';
import type { Roster } from '../roster/Roster';
import type { Visibility } from '../roster/Visibility';
import type { Announcer } from '../signals/Announcer';
import type { Audience } from '../signals/Audience';
import type { Deployments } from '../workloads/Deployments';
import type { Fleet } from '../workloads/Fleet';
import type { LiveEntities } from '../workloads/LiveEntities';
import { Assessor } from './Assessor';
import { EntityPolicy } from './EntityPolicy';
import { FiledResults } from './FiledResults';
import { FleetPolicy } from './FleetPolicy';
import { registerAction } from './registerAction';
import { ENTITY_POLICY_PATH, policyRouter } from './router';
import { signalPolicy } from './signalPolicy';

interface PolicyServices {
  access: Access;
  actionsRegistry: ActionsRegistryService;
  announcer: Announcer;
  audience: Audience;
  config: CapstanConfig;
  deployments: Deployments;
  entities: LiveEntities;
  fleet: Fleet;
  httpRouter: HttpRouterService;
  lifecycle: LifecycleService;
  mirror: MirrorService;
  operators: OperatorFleetService;
  roster: Roster;
  visibility: Visibility;
}

const answerOff = switchedOff('Policy results', ['policy', 'workloads']);

/** Wires the policy feature. */
export function startPolicy(services: PolicyServices): void {
  const { access, config, fleet, httpRouter, lifecycle, mirror } = services;
  if (!config.policy.enabled || !config.workloads.enabled) {
    httpRouter.use(Router().use(['/policy', ENTITY_POLICY_PATH], answerOff));
    return;
  }

  const results = new FiledResults(
    mirror,
    fleet,
    services.operators,
    config.policy,
  );
  const assessor = new Assessor(mirror, fleet, results);
  const entityPolicy = new EntityPolicy(
    services.entities,
    assessor,
    config.environments,
  );
  const fleetPolicy = new FleetPolicy(
    access,
    fleet,
    services.roster,
    services.visibility,
    assessor,
  );

  services.deployments.decorateWith(async (response, live) =>
    entityPolicy.withVerdicts(response, live),
  );
  httpRouter.use(policyRouter(access, entityPolicy, fleetPolicy));
  registerAction(services.actionsRegistry, entityPolicy);
  lifecycle.addShutdownHook(
    signalPolicy({ ...services, fleetPolicy, results }),
  );
  lifecycle.addShutdownHook(() => results.stop());
}
