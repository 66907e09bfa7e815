import { replicaSetKind } from '@capstan-gitops/core';
import { Router } from 'express';
import { switchedOff } from '../../http/switchedOff';
import type { SharedServices } from '../../services/SharedServices';
import { ClusterReads } from './ClusterReads';
import { FARM_CRD_PATHS, farmCrdsRouter } from './farmRouter';
import { OperatorNames } from './OperatorNames';
import { OPERATOR_PATHS, operatorsRouter } from './router';
import { signalOperators } from './signalOperators';

const answerOff = switchedOff('Operators', ['operators', 'workloads']);

/** Wires the operators feature. */
export function startOperators(services: SharedServices): void {
  const { config, farmApi, httpRouter, mirror, operators } = services;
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
  const parts = {
    ...services,
    names,
    reads: new ClusterReads(mirror),
    replicaSets,
  };
  httpRouter.use(operatorsRouter(parts));
  farmApi.use(farmCrdsRouter(parts));
  services.lifecycle.addShutdownHook(signalOperators(parts));
}
