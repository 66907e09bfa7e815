import { Router } from 'express';
import { switchedOff } from '../../http/switchedOff';
import type { SharedServices } from '../../services/SharedServices';
import { PolicyEvaluator } from './PolicyEvaluator';
import { EntityPolicy } from './EntityPolicy';
import { LiveResults } from './LiveResults';
import { PolicyOverview } from './PolicyOverview';
import { registerAction } from './registerAction';
import { ENTITY_POLICY_PATH, policyRouter } from './router';

const answerOff = switchedOff('Policy results', ['policy', 'workloads']);

/** Wires the policy feature. */
export function startPolicy(services: SharedServices): void {
  const { access, config, workloads, httpRouter, lifecycle, mirror } = services;
  const { entities, subscriptions } = services;
  if (!config.policy.enabled || !config.workloads.enabled) {
    httpRouter.use(Router().use(['/policy', ENTITY_POLICY_PATH], answerOff));
    return;
  }

  const results = new LiveResults(services);
  const evaluator = new PolicyEvaluator(mirror, workloads, results);
  const entityPolicy = new EntityPolicy(
    entities,
    evaluator,
    config.environments,
  );
  const overview = new PolicyOverview(services, evaluator);

  services.deployments.decorateWith(async (response, live) =>
    entityPolicy.withVerdicts(response, live),
  );
  httpRouter.use(policyRouter(access, entityPolicy, overview));
  registerAction(services.actionsRegistry, entityPolicy);
  // A scan that only renews times is not signalled. Pages show those when they next poll.
  const stopSignals = results.onChange(({ news: keys, all }) => {
    subscriptions.changed('policy', all === 'news' ? undefined : { keys });
    if (keys.length > 0 || (all && all !== 'times'))
      subscriptions.changed('policyOverview');
  });
  lifecycle.addShutdownHook(() => {
    stopSignals();
    results.stop();
  });
}
