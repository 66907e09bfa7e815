import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import type { Request, RequestHandler, Router } from 'express';
import createRouter from 'express-promise-router';
import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import type { Access } from '../../http/Access';
import { entityParams, parseInput } from '../../http/input';
import type { EntityPolicy } from './EntityPolicy';
import type { PolicyOverview } from './PolicyOverview';
import { exportQuery, fleetQuery, policyQuery } from './queries';

export const ENTITY_POLICY_PATH = '/entities/:kind/:namespace/:name/policy';

const CHUNK_LENGTH = 64 * 1024;

/** Lets other requests in between the chunks, however fast the reader is. */
async function* inChunks(lines: Iterable<string>): AsyncGenerator<string> {
  let chunk = '';
  for (const line of lines) {
    chunk += line;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
    await setImmediate();
  }
  yield chunk;
}

export function policyRouter(
  access: Access,
  entity: EntityPolicy,
  overview: PolicyOverview,
): Router {
  const json =
    (
      read: (caller: BackstageCredentials, request: Request) => Promise<object>,
    ): RequestHandler =>
    async (request, response) => {
      response.json(await read(await access.credentialsOf(request), request));
    };

  return createRouter()
    .get(
      ENTITY_POLICY_PATH,
      json((caller, { params, query }) =>
        entity.page(
          caller,
          parseInput(entityParams, params),
          parseInput(policyQuery, query),
        ),
      ),
    )
    .get(
      `${ENTITY_POLICY_PATH}/summary`,
      json((caller, { params }) =>
        entity.summary(caller, parseInput(entityParams, params)),
      ),
    )
    .get(
      '/policy',
      json((caller, { query }) =>
        overview.ranking(caller, parseInput(fleetQuery, query)),
      ),
    )
    .get(
      '/policy/results',
      json((caller, { query }) =>
        overview.results(caller, parseInput(fleetQuery, query)),
      ),
    )
    .get(
      '/policy/unattached',
      json((caller, { query }) =>
        overview.unattached(caller, parseInput(policyQuery, query)),
      ),
    )
    .get('/policy/export.csv', async (request, response) => {
      const lines = await overview.csv(
        await access.credentialsOf(request),
        parseInput(exportQuery, request.query),
      );
      response.attachment('policy-results.csv');
      // A failure has destroyed the response, which tells the reader.
      await pipeline(inChunks(lines), response).catch(() => {});
    });
}
