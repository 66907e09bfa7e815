import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { Router } from 'express';
import type { Access } from '../../http/Access';
import { parseInput } from '../../http/input';
import { ENTITY_PATH, jsonRouter } from '../../http/jsonRouter';
import { switchedOff } from '../../http/switchedOff';
import type { SharedServices } from '../../services/SharedServices';
import { PolicyEvaluator } from './PolicyEvaluator';
import { EntityPolicy } from './EntityPolicy';
import { LiveResults } from './LiveResults';
import { PolicyOverview } from './PolicyOverview';
import { exportQuery, overviewQuery, policyQuery } from './queries';
import { registerAction } from './registerAction';

const answerOff = switchedOff('Policy results', ['policy', 'workloads']);

const ENTITY_POLICY_PATH = `${ENTITY_PATH}/policy`;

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

function policyRouter(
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

/** Wires the policy feature. */
export function startPolicy(services: SharedServices): void {
  const { access, config, workloads, httpRouter, lifecycle, mirror } = services;
  const { entities, subscriptions } = services;
  if (!config.policy.enabled || !config.workloads.enabled) {
    httpRouter.use(Router().use(['/policy', ENTITY_POLICY_PATH], answerOff));
    return;
  }

  const results = new LiveResults(services);
  const evaluator = new PolicyEvaluator(mirror, workloads, results);
  const entityPolicy = new EntityPolicy(
    entities,
    evaluator,
    config.environments,
  );
  const overview = new PolicyOverview(services, evaluator);

  services.deployments.decorateWith(async (response, live) =>
    entityPolicy.withVerdicts(response, live),
  );
  httpRouter.use(policyRouter(access, entityPolicy, overview));
  registerAction(services.actionsRegistry, entityPolicy);
  // A scan that only renews times is not signalled. Pages show those when they next poll.
  const stopSignals = results.onChange(({ news: keys, all }) => {
    subscriptions.changed('policy', all === 'news' ? undefined : { keys });
    if (keys.length > 0 || (all && all !== 'times'))
      subscriptions.changed('policyOverview');
  });
  lifecycle.addShutdownHook(() => {
    stopSignals();
    results.stop();
  });
}
