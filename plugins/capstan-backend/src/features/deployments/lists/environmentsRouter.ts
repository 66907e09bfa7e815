import type { Router } from 'express';
import createRouter from 'express-promise-router';
import { z } from 'zod';
import type { Access } from '../../../http/Access';
import { filterText, pageQuery, parseInput } from '../../../http/input';
import type { Subscriptions } from '../../../subscriptions/Subscriptions';
import { PHASES, type Environments } from './Environments';

const lowerCase = filterText.transform(text => text?.toLowerCase());

export const environmentsQuery = pageQuery.extend({
  mine: filterText.pipe(
    z.stringbool({ error: 'expected true or false' }).optional(),
  ),
  environment: lowerCase,
  cluster: filterText,
  phase: lowerCase.pipe(z.enum(PHASES).optional()),
  search: filterText,
});

export function environmentsRouter(
  access: Access,
  environments: Environments,
  subscriptions: Subscriptions,
): Router {
  return createRouter().get('/environments', async (request, response) => {
    const credentials = await access.credentialsOf(request);
    const query = parseInput(environmentsQuery, request.query);
    subscriptions.subscribe('environments');
    response.json(await environments.read(credentials, query));
  });
}
