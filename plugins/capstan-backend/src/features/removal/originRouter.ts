import type { EntityOriginResponse } from '@capstan-gitops/backstage-plugin-capstan-common';
import { isProvidedByCapstan } from '@capstan-gitops/core';
import type { Router } from 'express';
import { ENTITY_PATH, jsonRouter } from '../../http/jsonRouter';
import type { SharedServices } from '../../services/SharedServices';
import { anchorsOf } from './anchorsOf';

/** Says why an entity would come back if it were deleted. */
export function originRouter({ access, config }: SharedServices): Router {
  return jsonRouter(access, {
    [`${ENTITY_PATH}/origin`]: async ({
      credentials,
      entityName,
    }): Promise<EntityOriginResponse> => {
      const entity = await access.readableEntity(credentials, entityName());
      const isProvided = isProvidedByCapstan(entity);
      const { annotationPrefix } = config.workloads;
      return {
        isProvided,
        anchors: isProvided ? anchorsOf(entity, annotationPrefix) : [],
      };
    },
  });
}
