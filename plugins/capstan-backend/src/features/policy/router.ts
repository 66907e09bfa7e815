import type { Router } from 'express';
import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import type { Access } from '../../http/Access';
import { parseInput } from '../../http/input';
import { ENTITY_PATH, jsonRouter } from '../../http/jsonRouter';
import type { EntityPolicy } from './EntityPolicy';
import type { PolicyOverview } from './PolicyOverview';
import { exportQuery, overviewQuery, policyQuery } from './queries';

export const ENTITY_POLICY_PATH = `${ENTITY_PATH}/policy`;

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
  return jsonRouter(access, {
    [ENTITY_POLICY_PATH]: ({ credentials, entityName, query }) =>
      entity.page(credentials, entityName(), parseInput(policyQuery, query)),
    [`${ENTITY_POLICY_PATH}/summary`]: ({ credentials, entityName }) =>
      entity.summary(credentials, entityName()),
    '/policy': ({ credentials, query }) =>
      overview.ranking(credentials, parseInput(overviewQuery, query)),
    '/policy/results': ({ credentials, query }) =>
      overview.results(credentials, parseInput(overviewQuery, query)),
    '/policy/unattached': ({ credentials, query }) =>
      overview.unattached(credentials, parseInput(policyQuery, query)),
  }).get('/policy/export.csv', async (request, response) => {
    const lines = await overview.csv(
      await access.credentialsOf(request),
      parseInput(exportQuery, request.query),
    );
    response.attachment('policy-results.csv');
    // A failure has destroyed the response, which tells the reader.
    await pipeline(inChunks(lines), response).catch(() => {});
  });
}
