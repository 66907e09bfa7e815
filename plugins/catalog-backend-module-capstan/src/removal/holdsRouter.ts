import type { HttpAuthService } from '@backstage/backend-plugin-api';
import { ConflictError, NotAllowedError } from '@backstage/errors';
import { CATALOG_HOLDS_PATH } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Router } from 'express';
import createRouter from 'express-promise-router';
import type { Knex } from 'knex';
import type { Tables } from '../store/tables';

/** For Capstan's backend alone, which authorises and audits. Any replica can answer. */
export function holdsRouter(
  httpAuth: HttpAuthService,
  knex: Knex,
  { holds, confirmations }: Tables,
): Router {
  return createRouter()
    .use(CATALOG_HOLDS_PATH, async (request, _response, next) => {
      const { principal } = await httpAuth.credentials(request, {
        allow: ['service'],
      });
      if (principal.subject !== 'plugin:capstan')
        throw new NotAllowedError('Use /api/capstan/holds.');
      next();
    })
    .get(CATALOG_HOLDS_PATH, async (_request, response) => {
      response.json([...(await holds.all()).values()]);
    })
    .post(`${CATALOG_HOLDS_PATH}/:cluster/:id`, async (request, response) => {
      const { cluster, id } = request.params;
      const published = await holds.get(cluster);
      if (published?.hold.id !== id)
        throw new ConflictError(`Cluster ${cluster} has no hold ${id}.`);
      await knex.transaction(tx => confirmations.write(tx, [[cluster, id]]));
      response.json(published);
    });
}
