import type { AuditorService } from '@backstage/backend-plugin-api';
import { stringifyEntityRef } from '@backstage/catalog-model';
import {
  InputError,
  NotAllowedError,
  NotFoundError,
  ServiceUnavailableError,
  toError,
} from '@backstage/errors';
import {
  capstanRolloutActPermission,
  ROLLOUT_ACTIONS,
  type RolloutActionResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import { describeObject, objectKey } from '@capstan-gitops/core';
import { json, type Request, type Response, type Router } from 'express';
import createRouter from 'express-promise-router';
import { promisify } from 'node:util';
import { z } from 'zod';
import type { Access } from '../../../http/Access';
import { entityParams, parseInput } from '../../../http/input';
import type { WorkloadIndex } from '../../../workloads/WorkloadIndex';
import { act } from './act';
import type { ActionRights } from './ActionRights';
import { RolloutClient } from './RolloutClient';
import type { SeenVersions } from './SeenVersions';

const actionParams = entityParams.extend({
  cluster: z.string().max(512),
  ns: z.string().max(63),
  rollout: z.string().max(253),
  action: z.enum(ROLLOUT_ACTIONS),
});

const EXPECTED_VERSION = "expected the Rollout's version, as text";
const actionBody = z.object({
  resourceVersion: z
    .string({ error: EXPECTED_VERSION })
    .trim()
    .min(1, EXPECTED_VERSION)
    .max(128),
});

const readJson = promisify(json({ limit: '4kb' }));

interface ActionServices {
  access: Access;
  auditor: AuditorService;
  workloads: WorkloadIndex;
  mirror: MirrorService;
  rights: ActionRights;
  versions: SeenVersions;
}

async function carryOut(
  { access, workloads, mirror, rights, versions }: ActionServices,
  request: Request,
  response: Response,
): Promise<RolloutActionResponse> {
  const credentials = await access.credentialsOf(request);
  const { cluster, ns, rollout, action, ...name } = parseInput(
    actionParams,
    request.params,
  );
  if (!rights.isEnabled)
    throw new NotAllowedError(
      'Rollout actions are switched off; see capstan.rollouts.actions.enabled.',
    );
  if (!rights.isAllowed(action))
    throw new NotAllowedError(
      `The action ${action} is not in capstan.rollouts.actions.allow.`,
    );
  await readJson(request, response).catch(error => {
    throw new InputError(`The body cannot be read: ${toError(error).message}`);
  });
  const { resourceVersion } = parseInput(actionBody, request.body ?? {});

  const entity = await access.entity(credentials, name);
  const actor = await rights.actorFor(credentials, entity);
  const object = { cluster, namespace: ns, kind: 'Rollout', name: rollout };
  const placed = workloads
    .placementsOf(entity)
    .find(item => objectKey(item.object) === objectKey(object));
  // Without the permission, a caller does not learn what the entity's rollouts are.
  if (!actor.isPermitted && !(placed && rights.mayActAsSteward(actor, placed)))
    throw new NotAllowedError(
      `You lack the permission ${capstanRolloutActPermission.name} on ${stringifyEntityRef(entity)}.`,
    );
  if (!placed)
    throw new NotFoundError(
      `${describeObject(object)} is not a placement of ${stringifyEntityRef(entity)}.`,
    );
  const refusal = placed.workload && rights.refusal(actor, placed);
  if (refusal) throw new NotAllowedError(refusal);
  if (!placed.workload)
    throw new ServiceUnavailableError(
      `The Rollouts of ${cluster} have not been read yet. Nothing was changed.`,
    );

  const basis = versions.basisAt(object, resourceVersion, action);
  const result = await act(
    new RolloutClient(mirror, workloads.settings, object),
    {
      action,
      authorised: placed.workload,
      seen: { resourceVersion, basis },
      context: rights.contextOf(object, placed.workload),
    },
  );
  return { action, resourceVersion: result };
}

export function actionsRouter(services: ActionServices): Router {
  return createRouter().post(
    '/entities/:kind/:namespace/:name/rollouts/:cluster/:ns/:rollout/:action',
    async (request, response) => {
      const { kind, namespace, name, cluster, ns, rollout, action } =
        request.params;
      // The event comes first, so that refused attempts are on record too.
      const event = await services.auditor.createEvent({
        eventId: 'rollout-action',
        severityLevel: 'high',
        request,
        meta: {
          actionType: action,
          entityRef: stringifyEntityRef({ kind, namespace, name }),
          cluster,
          namespace: ns,
          rollout,
        },
      });
      const result = await carryOut(services, request, response).catch(
        async error => {
          await event.fail({ error: toError(error) });
          throw error;
        },
      );
      await event.success({
        meta: { resourceVersion: result.resourceVersion },
      });
      response.json(result);
    },
  );
}
