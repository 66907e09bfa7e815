import type {
  HttpRouterService,
  RootHttpRouterService,
} from '@backstage/backend-plugin-api';
import { ServiceUnavailableError } from '@backstage/errors';
import {
  isCurrent,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Response, Router } from 'express';
import createRouter from 'express-promise-router';

/**
 * Gives the router that is served both at `/api/capstan/v1/kubernetes` and at
 * Farm's own `/api/v1/kubernetes`. Features add their routes to it.
 *
 * @param barrier - Authenticates, which the root router does not do by itself.
 */
export function mountFarmApi(
  httpRouter: HttpRouterService,
  rootHttpRouter: RootHttpRouterService,
  barrier: Router,
): Router {
  const router = createRouter();
  httpRouter.use(createRouter().use('/v1/kubernetes', router));
  rootHttpRouter.use('/api/v1/kubernetes', createRouter().use(barrier, router));
  return router;
}

/**
 * Farm's contract is a bare array, so headers say what is missing from it.
 * An empty list that may be wrong is not sent at all.
 *
 * @param sources - Those that could hold an item.
 * @param errors - Why whole clusters may be unknown.
 */
export function sendFarmList(
  response: Response,
  items: unknown[],
  sources: SourceState[],
  errors: string[],
): void {
  const failing = sources.filter(source => !isCurrent(source));
  const causes = new Set([
    ...failing.map(it => `${it.cluster}: ${it.reason ?? it.state}`),
    ...errors,
  ]);
  if (causes.size > 0) response.set('Capstan-Incomplete', 'true');
  if (failing.length > 0) {
    const names = failing.map(({ cluster }) => encodeURIComponent(cluster));
    response.set('Capstan-Unread-Clusters', [...new Set(names)].join(','));
  }
  if (causes.size > 0 && items.length === 0) {
    throw new ServiceUnavailableError(
      `Not every cluster can be read. ${[...causes].join('; ')}`,
    );
  }
  response.json(items);
}
