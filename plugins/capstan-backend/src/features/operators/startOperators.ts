import { replicaSetKind } from '@capstan-gitops/core';
import { Router } from 'express';
import { ENTITY_PATH, jsonRouter } from '../../http/jsonRouter';
import { switchedOff } from '../../http/switchedOff';
import type { SharedServices } from '../../services/SharedServices';
import { ClusterReads } from './ClusterReads';
import { ComposedUsage } from './ComposedUsage';
import { definitionPage } from './definitionPage';
import { FARM_CRD_PATHS, farmCrdsRouter } from './farmRouter';
import { OperatorNames } from './OperatorNames';
import { OPERATOR_PATHS, operatorsRouter } from './router';
import type { DefinitionServices } from './services';
import { signalOperators } from './signalOperators';

const answerOff = switchedOff('Operators', ['operators', 'workloads']);

const USAGE_PATH = `${ENTITY_PATH}/usage`;

function startDefinitions(services: DefinitionServices): void {
  const { access, httpRouter, infrastructure, subscriptions } = services;
  if (!infrastructure.isEnabled) {
    const off = switchedOff('Definitions', ['infrastructure', 'workloads']);
    httpRouter.use(Router().get(USAGE_PATH, off));
    return;
  }
  httpRouter.use(
    jsonRouter(access, {
      [USAGE_PATH]: ({ credentials, entityName }) =>
        definitionPage(services, credentials, entityName()),
    }),
  );
  services.lifecycle.addShutdownHook(
    infrastructure.onChange(() => subscriptions.changed('operators')),
  );
}

/** Wires the operators feature. */
export function startOperators(shared: SharedServices): void {
  const { config, farmApi, httpRouter, mirror, operators } = shared;
  const services = {
    ...shared,
    composed: new ComposedUsage(shared),
    reads: new ClusterReads(mirror),
  };
  startDefinitions(services);
  if (!operators.isEnabled) {
    httpRouter.use(Router().get(Object.values(OPERATOR_PATHS), answerOff));
    farmApi.get(FARM_CRD_PATHS, answerOff);
    return;
  }

  // Only the roles of these features grant ReplicaSets.
  const replicaSets =
    config.rollouts.enabled || config.policy.enabled
      ? services.graph.watchOwned(replicaSetKind)
      : undefined;
  const names = new OperatorNames(services);
  const parts = { ...services, names, replicaSets };
  httpRouter.use(operatorsRouter(parts));
  farmApi.use(farmCrdsRouter(parts));
  services.lifecycle.addShutdownHook(signalOperators(parts));
}
