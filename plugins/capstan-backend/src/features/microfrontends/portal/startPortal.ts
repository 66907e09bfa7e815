import type {
  AuthService,
  HttpRouterService,
  LifecycleService,
  LoggerService,
} from '@backstage/backend-plugin-api';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import type {
  CapstanConfig,
  MicrofrontendIndexService,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { Router } from 'express';
import type { Access } from '../../../http/Access';
import { switchedOff } from '../../../http/switchedOff';
import type { Sights } from '../../../ownership/Sights';
import type { Subscriptions } from '../../../subscriptions/Subscriptions';
import type { WorkloadIndex } from '../../../workloads/WorkloadIndex';
import { ModuleChecks } from '../server/ModuleChecks';
import { Readable } from './Readable';
import { MicrofrontendSignals } from './MicrofrontendSignals';
import { Records } from './Records';
import { MICROFRONTENDS_PATH, portalRouter } from './router';
import { Views } from './Views';

interface PortalServices {
  access: Access;
  subscriptions: Subscriptions;
  auth: AuthService;
  catalog: CatalogService;
  config: CapstanConfig;
  workloads: WorkloadIndex;
  httpRouter: HttpRouterService;
  lifecycle: LifecycleService;
  logger: LoggerService;
  microfrontends: MicrofrontendIndexService;
  mirror: MirrorService;
  sights: Sights;
}

const answerOff = switchedOff('Microfrontends', ['microfrontends']);

/** Wires the routes and signals of the Microfrontends tab. */
export function startMicrofrontendPortal(services: PortalServices): void {
  const { workloads, httpRouter, microfrontends, mirror } = services;
  if (!microfrontends.isEnabled) {
    httpRouter.use(Router().use(MICROFRONTENDS_PATH, answerOff));
    return;
  }

  const records = new Records(services.catalog, services.auth);
  const checks = new ModuleChecks(services.config.microfrontends.server);
  const views = new Views(microfrontends, records, checks);
  const signals = new MicrofrontendSignals(
    views,
    services.subscriptions,
    services.logger,
  );
  checks.onChange = () => signals.noteChange();
  const readable = new Readable(services.sights);
  httpRouter.use(portalRouter({ ...services, readable, signals, views }));

  const stops = [
    microfrontends.onChange(() => signals.noteChange()),
    mirror.onSourcesChange(() => signals.noteChange()),
    workloads.onChange(({ declarations }) => {
      if (declarations) signals.noteChange();
    }),
    () => signals.stop(),
    () => checks.close(),
  ];
  services.lifecycle.addShutdownHook(() => stops.forEach(stop => stop()));
}
