import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { NotAllowedError } from '@backstage/errors';
import { catalogEntityDeletePermission } from '@backstage/plugin-catalog-common/alpha';
import { AuthorizeResult } from '@backstage/plugin-permission-common';
import {
  capstanClustersReadPermission,
  capstanRemovalConfirmPermission,
  type HoldsResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Request, Router } from 'express';
import { z } from 'zod';
import { audited } from '../../http/audited';
import { parseInput } from '../../http/input';
import { ENTITY_PATH, jsonRouter } from '../../http/jsonRouter';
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

  return jsonRouter(access, {
    '/holds': async ({ credentials }): Promise<HoldsResponse> => {
      await access.require(credentials, capstanClustersReadPermission);
      const all = await holds.list();
      return { holds: all, mayConfirm: !(await refusalOf(credentials)) };
    },
    [`${ENTITY_PATH}/holds`]: async ({ credentials, entityName }) => {
      const entity = await access.readableEntity(credentials, entityName());
      return { holds: await holds.list(stringifyEntityRef(entity)) };
    },
  }).post('/holds/:cluster/:id/confirm', async (request, response) => {
    const meta = { cluster: request.params.cluster, hold: request.params.id };
    // The permission is checked inside, so that refused attempts are on record too.
    const hold = await audited(
      auditor,
      { eventId: 'removal-confirm', severityLevel: 'high', request, meta },
      () => confirm(request),
      ({ entities }) => ({ entities }),
    );
    onConfirmed();
    response.status(202).json(hold);
  });
}
