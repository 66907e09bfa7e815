import { replicaSetKind } from '@capstan-gitops/core';
import { Router } from 'express';
import { switchedOff } from '../../http/switchedOff';
import type { SharedServices } from '../../services/SharedServices';
import { Activity } from './Activity';
import { ClusterReads } from './ClusterReads';
import { FARM_CRD_PATHS, farmCrdsRouter } from './farmRouter';
import { Installs } from './Installs';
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

  const reads = new ClusterReads(mirror);
  // Only the roles of these features grant ReplicaSets.
  const replicaSets =
    config.rollouts.enabled || config.policy.enabled
      ? services.graph.watchOwned(replicaSetKind)
      : undefined;
  const base = {
    ...services,
    activity: new Activity({ mirror, reads }),
    names: new OperatorNames(services),
    reads,
    replicaSets,
  };
  const parts = { ...base, installs: new Installs(base) };
  httpRouter.use(operatorsRouter(parts));
  farmApi.use(farmCrdsRouter(parts));
  services.lifecycle.addShutdownHook(signalOperators(parts));
}
