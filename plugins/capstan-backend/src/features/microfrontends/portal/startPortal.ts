import { InputError } from '@backstage/errors';
import type { MicrofrontendServer } from '@capstan-gitops/backstage-plugin-capstan-node';
import { Router } from 'express';
import { switchedOff } from '../../../http/switchedOff';
import type { SharedServices } from '../../../services/SharedServices';
import { MicrofrontendSignals } from './MicrofrontendSignals';
import { MICROFRONTENDS_PATH, portalRouter } from './router';
import { viewReader } from './viewReader';

const SERVER_PACKAGE =
  '@capstan-gitops/backstage-plugin-capstan-microfrontend-server';
const answerOff = switchedOff('Microfrontends', ['microfrontends']);

/** Wires the routes and signals of the Microfrontends tab. `server` is the one that runs in this backend. */
export function startMicrofrontendPortal(
  services: SharedServices,
  server?: MicrofrontendServer,
): void {
  if (services.config.microfrontends.server.enabled && !server)
    throw new InputError(
      `Invalid configuration. capstan.microfrontends.server.enabled is true, but this backend lacks the server. Install ${SERVER_PACKAGE}, and add it with backend.add(import('${SERVER_PACKAGE}'))`,
    );
  const { workloads, httpRouter, microfrontends, mirror } = services;
  if (!microfrontends.isEnabled) {
    httpRouter.use(Router().use(MICROFRONTENDS_PATH, answerOff));
    return;
  }

  const readViews = viewReader(services, server);
  const signals = new MicrofrontendSignals(readViews, services);
  if (server) server.onChange = () => signals.noteChange();
  httpRouter.use(portalRouter(services, readViews, signals));

  const stops = [
    microfrontends.onChange(() => signals.noteChange()),
    mirror.onSourcesChange(() => signals.noteChange()),
    workloads.graph.onChange(({ declarations }) => {
      if (declarations) signals.noteChange();
    }),
    () => signals.stop(),
  ];
  services.lifecycle.addShutdownHook(() => stops.forEach(stop => stop()));
}
