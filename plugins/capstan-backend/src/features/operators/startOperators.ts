import { replicaSetKind } from '@capstan-gitops/core';
import { Router } from 'express';
import { switchedOff } from '../../http/switchedOff';
import type { SharedServices } from '../../services/SharedServices';
import { Activity } from './Activity';
import { OperatorNames } from './OperatorNames';
import { FARM_CRD_PATHS, farmCrdsRouter } from './farmRouter';
import { Installs } from './Installs';
import { OperatorPages } from './OperatorPages';
import { ClusterReads } from './ClusterReads';
import { CatalogNames } from './CatalogNames';
import { Resources } from './Resources';
import { OPERATOR_PATHS, operatorsRouter } from './router';
import { signalOperators } from './signalOperators';
import { Upgrades } from './Upgrades';
import { Usage } from './Usage';

const answerOff = switchedOff('Operators', ['operators', 'workloads']);

/** Wires the operators feature. */
export function startOperators(services: SharedServices): void {
  const { access, config, farmApi, httpRouter, mirror, operators } = services;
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
    names: new OperatorNames(operators, config, new CatalogNames(services)),
    reads,
    replicaSets,
    usage: new Usage(services),
  };
  const parts = { ...base, installs: new Installs(base) };
  httpRouter.use(
    operatorsRouter({
      access,
      names: parts.names,
      pages: new OperatorPages(parts),
      resources: new Resources(parts),
      upgrades: new Upgrades(parts),
    }),
  );
  farmApi.use(farmCrdsRouter(parts));
  services.lifecycle.addShutdownHook(signalOperators(parts));
}
