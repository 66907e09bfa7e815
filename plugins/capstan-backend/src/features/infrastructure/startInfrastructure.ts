import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import {
  stringifyEntityRef,
  type CompoundEntityRef,
} from '@backstage/catalog-model';
import { NotAllowedError, NotFoundError } from '@backstage/errors';
import {
  nodesOf,
  type InfrastructureResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey } from '@capstan-gitops/core';
import { Router } from 'express';
import { z } from 'zod';
import { parseInput } from '../../http/input';
import { ENTITY_PATH, jsonRouter } from '../../http/jsonRouter';
import { switchedOff } from '../../http/switchedOff';
import type { SharedServices } from '../../services/SharedServices';
import type { Failures } from '../../workloads/Failures';
import { InfrastructureSignals } from './InfrastructureSignals';
import { NodeEvents } from './NodeEvents';
import { InstanceNotifier } from './notifications/InstanceNotifier';
import { registerAction } from './registerAction';
import { withInfrastructure } from './summary';
import { Trees } from './Trees';
import { ViewReader } from './ViewReader';

const TREES_PATH = `${ENTITY_PATH}/infrastructure`;
const EVENTS_PATH = `${TREES_PATH}/events`;

const text = z.string({ error: 'expected one value' }).max(512);
const eventsQuery = z.object({
  cluster: text,
  group: text.default(''),
  kind: text,
  namespace: text.default(''),
  name: text,
});

/** Wires the infrastructure feature. Without `failures`, a workload has only its own status. */
export function startInfrastructure(
  services: SharedServices,
  failures: Failures | undefined,
): void {
  const { access, config, httpRouter, infrastructure } = services;
  if (!infrastructure.isEnabled) {
    const features = ['infrastructure', 'workloads'];
    const answerOff = switchedOff('Infrastructure trees', features);
    httpRouter.use(Router().get([TREES_PATH, EVENTS_PATH], answerOff));
    return;
  }

  infrastructure.watchParts();
  const trees = new Trees(services, failures);
  const signals = new InfrastructureSignals(services, trees);
  const reader = new ViewReader(services, trees, signals);
  const events = new NodeEvents(services);
  services.lifecycle.addShutdownHook(() => {
    trees.stop();
    return signals.stop();
  });

  async function readTrees(
    credentials: BackstageCredentials,
    name: CompoundEntityRef,
  ): Promise<InfrastructureResponse> {
    const entity = await access.readableEntity(credentials, name);
    return reader.read(credentials, entity, 'infrastructure', view => {
      const own = view.withheld.find(it => !it.dependency);
      if (own && view.trees.length === 0) throw new NotAllowedError(own.reason);
      return { entityRef: stringifyEntityRef(entity), ...view };
    });
  }

  httpRouter.use(
    jsonRouter(access, {
      [TREES_PATH]: ({ credentials, entityName }) =>
        readTrees(credentials, entityName()),
      async [EVENTS_PATH]({ credentials, entityName, query }) {
        const entity = await access.readableEntity(credentials, entityName());
        const sought = parseInput(eventsQuery, query);
        return reader.read(credentials, entity, 'infrastructure', view => {
          const node = view.trees
            .flatMap(nodesOf)
            .find(it => !it.absence && objectKey(it) === objectKey(sought));
          const part = node && infrastructure.get(sought);
          if (part) return events.of(part);
          throw new NotFoundError(
            `No tree that you may see of ${stringifyEntityRef(entity)} has that object`,
          );
        });
      },
    }),
  );
  services.deployments.decorateWith(withInfrastructure(services, reader));
  registerAction(services.actionsRegistry, readTrees);
  if (config.rollouts.enabled && config.rollouts.notifications.enabled)
    services.notifiers.add(
      (...tools) => new InstanceNotifier(services, trees, ...tools),
    );
}
