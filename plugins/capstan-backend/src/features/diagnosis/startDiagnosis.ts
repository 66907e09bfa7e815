import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey } from '@capstan-gitops/core';
import { Router } from 'express';
import { z } from 'zod';
import { filterText, parseInput, placementParams } from '../../http/input';
import { ENTITY_PATH, jsonRouter } from '../../http/jsonRouter';
import { switchedOff } from '../../http/switchedOff';
import type { SharedServices } from '../../services/SharedServices';
import type { Failures } from '../../workloads/Failures';
import { placementNamed } from '../../workloads/placementNamed';
import { shownAs, withPrimary } from '../../workloads/primaries';
import {
  servicesSelecting,
  workloadsSelectedBy,
} from '../../workloads/selection';
import { briefly } from '../../utils/briefly';
import { Diagnoser } from './Diagnoser';
import { Endpoints } from './Endpoints';
import { failingOf } from './failingOf';
import { hasPods } from './Families';
import { podsOf } from './podsOf';
import { registerAction } from './registerAction';

const PODS_PATH = `${ENTITY_PATH}/pods/:cluster/:ns/:object`;
const WAIT_MS = 1_000;

const podsQuery = z.object({ kind: filterText });

/** Wires the diagnosis feature. It gives nothing while rollouts are switched off. */
export function startDiagnosis(services: SharedServices): Failures | undefined {
  const { access, config, graph, httpRouter, subscriptions } = services;
  if (!config.rollouts.enabled || !config.workloads.enabled) {
    const answerOff = switchedOff('Diagnoses', ['rollouts', 'workloads']);
    httpRouter.use(Router().get(PODS_PATH, answerOff));
    return undefined;
  }

  const signal = (objects: ObjectRef[]) =>
    subscriptions.changed('deployments', { objects });
  const diagnoser = new Diagnoser({
    ...services,
    isShown: object => subscriptions.shows('deployments', objectKey(object)),
    onDetailChange: object => signal([object]),
  });
  const endpoints = new Endpoints({
    ...services,
    failingOf: object => diagnoser.of(object),
    onChange(service) {
      subscriptions.changed('environments');
      subscriptions.changed('deployments', { keys: [objectKey(service)] });
    },
  });
  // Whether a Service lacks endpoints depends on what it selects, and shows there too.
  services.entities.alsoFollow(({ object }) =>
    withPrimary(graph, object)
      .flatMap(it => [
        it,
        ...(hasPods(it) ? servicesSelecting : workloadsSelectedBy)(graph, it),
      ])
      .map(objectKey),
  );
  diagnoser.onChange(objects => {
    signal(objects);
    subscriptions.changed('environments');
  });
  services.lifecycle.addShutdownHook(() => diagnoser.stop());

  httpRouter.use(
    jsonRouter(access, {
      async [PODS_PATH]({ credentials, entityName, params, query }) {
        const sought = parseInput(placementParams, params);
        const { kind } = parseInput(podsQuery, query);
        const live = await services.entities.read(credentials, entityName());
        const { object } = placementNamed(live, sought, kind);
        return podsOf(diagnoser, object, graph.primaryOf(object));
      },
    }),
  );
  registerAction(services.actionsRegistry, services.deployments);
  return {
    of: object => failingOf(diagnoser, graph, object),
    ofEndpoints: object => endpoints.of(object),
    hurry(shown) {
      const objects = shown.flatMap(it => withPrimary(graph, it));
      for (const object of objects) diagnoser.hurry(object);
      const isPending = () => objects.some(it => diagnoser.of(it).isPending);
      return briefly(diagnoser.onReview, WAIT_MS, isPending);
    },
    sources: () => diagnoser.sources(),
    onChange: listener =>
      diagnoser.onChange(objects =>
        listener(objects.map(it => shownAs(graph, it))),
      ),
  };
}
