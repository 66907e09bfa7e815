import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { NotAllowedError, ServiceUnavailableError } from '@backstage/errors';
import { MAX_LOG_LINES } from '@capstan-gitops/backstage-plugin-capstan-common';
import { describeObject } from '@capstan-gitops/core';
import type { Request, Response, Router } from 'express';
import createRouter from 'express-promise-router';
import { z } from 'zod';
import { audited } from '../../http/audited';
import {
  booleanFilter,
  filterText,
  parseInput,
  placementParams,
  wholeNumber,
} from '../../http/input';
import { ENTITY_PATH } from '../../http/jsonRouter';
import {
  answerTooMany,
  RateLimit,
  TooManyRequestsError,
} from '../../http/RateLimit';
import type { SharedServices } from '../../services/SharedServices';
import { placementNamed } from '../../workloads/placementNamed';
import { primaryOf } from '../../workloads/primaries';
import type { LogRights } from './LogRights';
import { OpenLogs } from './OpenLogs';
import { PodLogs } from './PodLogs';
import { LogEnded, relayLog } from './relayLog';

export const LOG_PATH = `${ENTITY_PATH}/pods/:cluster/:ns/:object/:pod/log`;

const MIB = 2 ** 20;
const LOGS_PER_MINUTE = 120;
const LIMITS = {
  maxLineLength: 16_384,
  burstBytes: 4 * MIB,
  bytesPerSecond: MIB,
  stallMs: 30_000,
};

const logParams = placementParams.extend({
  pod: z.string().regex(/^[a-z0-9][a-z0-9.-]{0,252}$/, "expected a pod's name"),
});

const logQuery = z.object({
  kind: filterText,
  container: filterText,
  previous: booleanFilter,
  follow: booleanFilter,
  tailLines: wholeNumber(1, MAX_LOG_LINES, 1000),
});

/** Finds the workload among an entity's placements, if the caller may read its logs. */
async function authorisedWorkload(
  { access, workloads }: SharedServices,
  rights: LogRights,
  credentials: BackstageCredentials,
  params: z.output<typeof logParams>,
  soughtKind: string | undefined,
) {
  const { kind, namespace, name } = params;
  const entityName = { kind, namespace, name };
  const entity = await access.readableEntity(credentials, entityName);
  const placements = workloads.placementsOf(entity);
  const placed = placementNamed({ entity, placements }, params, soughtKind);
  const actor = await rights.actorFor(credentials, entity);
  const refusal = rights.refusalToRead(actor, placed);
  if (refusal) throw new NotAllowedError(refusal);
  if (!placed.workload)
    throw new ServiceUnavailableError(
      `${describeObject(placed.object)} cannot be read now.`,
    );
  const primary = primaryOf(workloads.graph, placed.object)?.workload;
  const uids = [placed.workload.uid, primary?.uid ?? []].flat();
  return { ...placed.object, uids };
}

export function logsRouter(
  services: SharedServices,
  rights: LogRights,
): Router {
  const { access, auditor, lifecycle, mirror } = services;
  const { maxMiB, maxSeconds } = services.config.logs;
  const limits = { ...LIMITS, maxBytes: maxMiB * MIB };
  const rate = new RateLimit(LOGS_PER_MINUTE, 'logs');
  const openLogs = new OpenLogs(services.config.logs);
  const outOfTime = new LogEnded(
    'time',
    `The log was closed at the limit of ${maxSeconds} s. Open it again to read on.`,
  );
  lifecycle.addShutdownHook(() =>
    openLogs.endAll(
      new LogEnded(
        'shutdown',
        'Backstage is stopping. Open the log again to read on.',
      ),
    ),
  );

  async function sendLog(request: Request, response: Response) {
    const credentials = await access.credentialsOf(request);
    const caller = access.nameOf(credentials);
    rate.take(caller);
    const params = parseInput(logParams, request.params);
    const { kind, ...query } = parseInput(logQuery, request.query);
    const workload = await authorisedWorkload(
      services,
      rights,
      credentials,
      params,
      kind,
    );

    const ending = new AbortController();
    const { signal } = ending;
    const leave = () => ending.abort(new LogEnded('left'));
    response.once('close', leave);
    if (response.destroyed) leave();
    const timer = setTimeout(() => ending.abort(outOfTime), maxSeconds * 1000);
    try {
      return await openLogs.hold(caller, ending, async () => {
        const { container, chunks } = await new PodLogs(mirror, workload).open(
          { ...query, pod: params.pod },
          // A program may log nothing for the whole time.
          { signal, silenceMs: maxSeconds * 1000 + limits.stallMs },
        );
        const sent = await relayLog(chunks, response, signal, limits);
        return { container, ...sent };
      });
    } catch (error) {
      // Nobody is there to hear of it, and it is no fault.
      if (response.destroyed) return { bytes: 0, ending: 'left' };
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  return createRouter().get(LOG_PATH, async (request, response) => {
    const { kind, namespace, name, cluster, ns, object, pod } = request.params;
    const entityRef = stringifyEntityRef({ kind, namespace, name });
    const meta = { entityRef, cluster, namespace: ns, workload: object, pod };
    // The event comes first, so that refused attempts are on record too.
    await audited(
      auditor,
      { eventId: 'log-read', severityLevel: 'medium', request, meta },
      () => sendLog(request, response),
      outcome => outcome,
    ).catch(error => {
      if (!(error instanceof TooManyRequestsError)) throw error;
      answerTooMany(response, error);
    });
  });
}
