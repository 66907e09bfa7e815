import type { Router } from 'express';
import createRouter from 'express-promise-router';
import type { Access } from '../http/Access';
import { entityParams, parseInput } from '../http/input';
import type { Deployments } from './Deployments';

export function workloadsRouter(
  access: Access,
  deployments: Deployments,
): Router {
  return createRouter().get(
    '/entities/:kind/:namespace/:name/deployments',
    async (request, response) => {
      const credentials = await access.credentialsOf(request);
      const name = parseInput(entityParams, request.params);
      response.json(await deployments.read(credentials, name));
    },
  );
}
