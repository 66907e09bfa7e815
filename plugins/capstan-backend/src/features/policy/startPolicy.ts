import type {
  HttpRouterService,
  LifecycleService,
} from '@backstage/backend-plugin-api';
import type { ActionsRegistryService } from '@backstage/backend-plugin-api/alpha';
import type {
  CapstanConfig,
  MirrorService,
  OperatorIndexService,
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
import { PolicyEvaluator } from './PolicyEvaluator';
import { EntityPolicy } from './EntityPolicy';
import { LiveResults } from './LiveResults';
import { PolicyOverview } from './PolicyOverview';
import { registerAction } from './registerAction';
import { ENTITY_POLICY_PATH, policyRouter } from './router';

interface PolicyServices {
  access: Access;
  actionsRegistry: ActionsRegistryService;
  subscriptions: Subscriptions;
  config: CapstanConfig;
  deployments: Deployments;
  entities: LiveEntities;
  workloads: WorkloadIndex;
  httpRouter: HttpRouterService;
  lifecycle: LifecycleService;
  mirror: MirrorService;
  operators: OperatorIndexService;
  ownership: OwnershipIndex;
  visibility: Visibility;
}

const answerOff = switchedOff('Policy results', ['policy', 'workloads']);

/** Wires the policy feature. */
export function startPolicy(services: PolicyServices): void {
  const { access, config, workloads, httpRouter, lifecycle, mirror } = services;
  const { subscriptions } = services;
  if (!config.policy.enabled || !config.workloads.enabled) {
    httpRouter.use(Router().use(['/policy', ENTITY_POLICY_PATH], answerOff));
    return;
  }

  const results = new LiveResults(
    mirror,
    workloads.graph,
    services.operators,
    config,
  );
  const evaluator = new PolicyEvaluator(mirror, workloads, results);
  const entityPolicy = new EntityPolicy(
    services.entities,
    evaluator,
    config.environments,
  );
  const overview = new PolicyOverview(
    access,
    workloads,
    services.ownership,
    services.visibility,
    evaluator,
    subscriptions,
  );

  services.deployments.decorateWith(async (response, live) =>
    entityPolicy.withVerdicts(response, live),
  );
  httpRouter.use(policyRouter(access, entityPolicy, overview));
  registerAction(services.actionsRegistry, entityPolicy);
  // A scan that only renews times is not signalled. Pages show those when they next poll.
  results.onChange(({ news: keys, all }) => {
    subscriptions.changed('policy', all === 'news' ? undefined : { keys });
    if (keys.length > 0 || (all && all !== 'times'))
      subscriptions.changed('policyOverview');
  });
  lifecycle.addShutdownHook(() => results.stop());
}
