import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import type { CompoundEntityRef } from '@backstage/catalog-model';
import type { Request, Router } from 'express';
import createRouter from 'express-promise-router';
import type { Access } from './Access';
import { entityParams, parseInput } from './input';

export const ENTITY_PATH = '/entities/:kind/:namespace/:name';

/** An authenticated request. */
export interface RouteCall extends Pick<Request, 'params' | 'query'> {
  credentials: BackstageCredentials;
  /** The entity that a route under {@link ENTITY_PATH} names. */
  entityName(): CompoundEntityRef;
}

/** Serves GET routes, given by their paths, and sends what each returns as JSON. */
export function jsonRouter(
  access: Access,
  routes: Record<string, (call: RouteCall) => Promise<object>>,
): Router {
  const router = createRouter();
  for (const [path, answer] of Object.entries(routes)) {
    router.get(path, async (request, response) => {
      const { params, query } = request;
      const credentials = await access.credentialsOf(request);
      const entityName = () => parseInput(entityParams, params);
      response.json(await answer({ credentials, entityName, params, query }));
    });
  }
  return router;
}
