import { HEARTBEAT_INTERVAL_MS } from '@capstan-gitops/backstage-plugin-capstan-common';
import { Router } from 'express';
import { parseInput } from '../../http/input';
import { jsonRouter } from '../../http/jsonRouter';
import { switchedOff } from '../../http/switchedOff';
import type { SharedServices } from '../../services/SharedServices';
import { Coverage, coverageQuery } from './Coverage';
import { Registrations } from './Registrations';

/** Wires the Coverage page. */
export function startCoverage(services: SharedServices): void {
  const { access, config, httpRouter, lifecycle, subscriptions } = services;
  if (!config.workloads.enabled) {
    const answerOff = switchedOff('Workloads', ['workloads']);
    httpRouter.use(Router().get('/coverage', answerOff));
    return;
  }
  const registrations = new Registrations(services, () =>
    subscriptions.changed('coverage'),
  );
  const coverage = new Coverage(services, registrations);
  // The catalog has no change events, so it is polled. The next page read reports a failure.
  const poll = setInterval(
    () => registrations.refresh().catch(() => {}),
    HEARTBEAT_INTERVAL_MS,
  );
  lifecycle.addShutdownHook(() => clearInterval(poll));
  httpRouter.use(
    jsonRouter(access, {
      '/coverage': ({ credentials, query }) => {
        const sought = parseInput(coverageQuery, query);
        subscriptions.subscribe('coverage');
        return coverage.read(credentials, sought);
      },
    }),
  );
}
