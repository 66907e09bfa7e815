import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { NotAllowedError, toError } from '@backstage/errors';
import { catalogEntityDeletePermission } from '@backstage/plugin-catalog-common/alpha';
import { AuthorizeResult } from '@backstage/plugin-permission-common';
import {
  capstanClustersReadPermission,
  capstanRemovalConfirmPermission,
  type HoldsResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Request, Router } from 'express';
import createRouter from 'express-promise-router';
import { z } from 'zod';
import { entityParams, parseInput } from '../../http/input';
import type { SharedServices } from '../../services/SharedServices';
import type { Holds } from './Holds';

const holdParams = z.object({
  cluster: z.string().max(512),
  id: z.string().regex(/^[0-9a-z]{1,16}$/, 'expected the id of a hold'),
});

export function holdsRouter(
  { access, auditor, permissions }: SharedServices,
  holds: Holds,
  onConfirmed: () => void,
): Router {
  async function refusalOf(credentials: BackstageCredentials) {
    const permission = capstanRemovalConfirmPermission;
    if (!(await access.allows(credentials, { permission })))
      return `You lack the permission ${permission.name}`;
    // Many policies allow whatever they do not name, and let teams delete only what is theirs.
    const [{ result }] = await permissions.authorizeConditional(
      [{ permission: catalogEntityDeletePermission }],
      { credentials },
    );
    return result === AuthorizeResult.ALLOW
      ? undefined
      : `A hold keeps entities of any team, so you need the permission ${catalogEntityDeletePermission.name} on all entities`;
  }

  async function confirm(request: Request) {
    const refusal = await refusalOf(await access.credentialsOf(request));
    if (refusal) throw new NotAllowedError(refusal);
    const { cluster, id } = parseInput(holdParams, request.params);
    return holds.confirm(cluster, id);
  }

  return createRouter()
    .get('/holds', async (request, response) => {
      const credentials = await access.credentialsOf(request);
      await access.require(credentials, capstanClustersReadPermission);
      response.json({
        holds: await holds.list(),
        mayConfirm: !(await refusalOf(credentials)),
      } satisfies HoldsResponse);
    })
    .get(
      '/entities/:kind/:namespace/:name/holds',
      async (request, response) => {
        const entity = await access.readableEntity(
          await access.credentialsOf(request),
          parseInput(entityParams, request.params),
        );
        response.json({
          holds: await holds.list(stringifyEntityRef(entity)),
        } satisfies HoldsResponse);
      },
    )
    .post('/holds/:cluster/:id/confirm', async (request, response) => {
      const { cluster, id } = request.params;
      // The event comes first, so that refused attempts are on record too.
      const event = await auditor.createEvent({
        eventId: 'removal-confirm',
        severityLevel: 'high',
        request,
        meta: { cluster, hold: id },
      });
      const hold = await confirm(request).catch(async error => {
        await event.fail({ error: toError(error) });
        throw error;
      });
      await event.success({ meta: { entities: hold.entities } });
      onConfirmed();
      response.status(202).json(hold);
    });
}
