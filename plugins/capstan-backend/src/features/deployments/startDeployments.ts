import { Router } from 'express';
import { parseInput } from '../../http/input';
import { ENTITY_PATH, jsonRouter } from '../../http/jsonRouter';
import { switchedOff } from '../../http/switchedOff';
import type { SharedServices } from '../../services/SharedServices';
import type { Failures } from '../../workloads/Failures';
import { ActionRights } from './actions/ActionRights';
import { actionsRouter } from './actions/router';
import { Environments, environmentsQuery } from './Environments';
import { Matrix, matrixQuery } from './Matrix';
import { DeliveryNotifier } from './notifications/DeliveryNotifier';
import { Notifier } from './notifications/Notifier';
import type { ProviderRegistry } from './ProviderRegistry';
import { registerActions } from './registerActions';
import { Details } from './status/Details';
import { withDetails } from './status/withDetails';

/** Wires the deployments feature. Without `failures`, it is switched off and gives nothing. */
export function startDeployments(
  services: SharedServices,
  providers: ProviderRegistry,
  failures: Failures | undefined,
): Details | undefined {
  const { access, config, deployments, httpRouter, subscriptions } = services;
  // An entity's placements are served even without their details.
  httpRouter.use(
    jsonRouter(access, {
      [`${ENTITY_PATH}/deployments`]: ({ credentials, entityName }) =>
        deployments.read(credentials, entityName()),
    }),
  );
  if (!failures) {
    const answerOff = switchedOff('Rollouts', ['rollouts', 'workloads']);
    httpRouter.use(
      Router().get(['/environments', '/environments/matrix'], answerOff),
    );
    return undefined;
  }

  const { actions, notifications } = config.rollouts;
  const rights = new ActionRights(services, actions, providers);
  const details = new Details(providers, services, failures);
  const environments = new Environments(services, details);
  const matrix = new Matrix(services, details);

  services.entities.alsoFollow(placed => details.describe(placed).keys);
  deployments.decorateWith(withDetails(details, rights));
  httpRouter.use(
    jsonRouter(access, {
      '/environments': ({ credentials, query }) => {
        const sought = parseInput(environmentsQuery, query);
        subscriptions.subscribe('environments');
        return environments.read(credentials, sought);
      },
      '/environments/matrix': ({ credentials, query }) => {
        const sought = parseInput(matrixQuery, query);
        subscriptions.subscribe('environments');
        return matrix.read(credentials, sought);
      },
    }),
  );
  httpRouter.use(actionsRouter({ ...services, details, rights }));
  registerActions(services.actionsRegistry, deployments, environments);
  const { rollouts } = details;
  rollouts.onChange(({ workloads: objects, isOnlyVersion }) => {
    // An action sends back the version that the page showed, so pages need the latest.
    if (!isOnlyVersion || actions.enabled)
      subscriptions.changed('deployments', { objects });
    if (!isOnlyVersion) subscriptions.changed('environments');
  });
  if (notifications.enabled) {
    const { troubles } = details;
    const parts = { ...services, rollouts, failures, troubles };
    services.notifiers.add((...tools) => new Notifier(parts, ...tools));
    services.notifiers.add((...tools) => new DeliveryNotifier(parts, ...tools));
  }
  return details;
}
