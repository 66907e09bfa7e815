import type {
  HttpRouterService,
  LifecycleService,
} from '@backstage/backend-plugin-api';
import { Router } from 'express';
import type { Access } from '../http/Access';
import { switchedOff } from '../http/switchedOff';
import type { LiveEntities } from '../workloads/LiveEntities';
import { Directory } from './Directory';
import { FARM_CRD_PATHS, farmCrdsRouter } from './farmRouter';
import { OperatorPages } from './OperatorPages';
import { Readers, type ReadersParts } from './Readers';
import { Reads } from './Reads';
import { Resources } from './Resources';
import { OPERATOR_PATHS, operatorsRouter } from './router';
import { Upgrades, type UpgradesParts } from './Upgrades';

interface OperatorServices
  extends ReadersParts, Pick<UpgradesParts, 'auth' | 'catalog' | 'config'> {
  access: Access;
  entities: LiveEntities;
  farmApi: Router;
  httpRouter: HttpRouterService;
  lifecycle: LifecycleService;
}

const answerOff = switchedOff('Operators', ['operators', 'workloads']);

/** Wires the operators feature. */
export function startOperators(services: OperatorServices): void {
  const { access, config, farmApi, httpRouter, mirror, operators } = services;
  if (!operators.isEnabled) {
    httpRouter.use(Router().get(Object.values(OPERATOR_PATHS), answerOff));
    farmApi.get(FARM_CRD_PATHS, answerOff);
    return;
  }

  const parts = {
    ...services,
    directory: new Directory(operators, config),
    readers: new Readers(services),
    reads: new Reads(mirror),
  };
  httpRouter.use(
    operatorsRouter({
      access,
      pages: new OperatorPages(parts),
      resources: new Resources(parts),
      upgrades: new Upgrades(parts),
    }),
  );
  farmApi.use(farmCrdsRouter(parts));
  services.lifecycle.addShutdownHook(parts.readers.start());
}
