import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { NotFoundError } from '@backstage/errors';
import {
  ANNOTATION_OPERATOR,
  capstanOperatorsReadPermission,
  isCurrent,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Router } from 'express';
import { z } from 'zod';
import {
  filterText,
  lowerCaseFilter,
  pageQuery,
  parseInput,
} from '../../http/input';
import { ENTITY_PATH, jsonRouter, type RouteCall } from '../../http/jsonRouter';
import { operatorPage, requireReadable } from './operatorPage';
import {
  listInstances,
  listResources,
  readSchema,
  readSubject,
} from './resources';
import type { OperatorServices } from './services';
import { upgradeView } from './upgradeView';
import { Usage } from './Usage';

export const OPERATOR_PATHS = {
  resources: `${ENTITY_PATH}/resources`,
  schema: `${ENTITY_PATH}/resources/:crd/schema`,
  instances: `${ENTITY_PATH}/resources/:crd/instances`,
  entityOperator: `${ENTITY_PATH}/operator`,
  upgrades: '/operators',
  operator: '/operators/:id',
};

const named = (expected: string) =>
  z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[a-z0-9._-]{1,253}$/, `expected ${expected}`);

const crdParams = z.object({
  crd: named('the name of a CRD, such as certificates.cert-manager.io'),
});
const operatorParams = z.object({ id: named('the id of an operator') });
const schemaQuery = z.object({ cluster: filterText, version: lowerCaseFilter });
const upgradesQuery = z.object({ operator: lowerCaseFilter });

export function operatorsRouter(services: OperatorServices): Router {
  const { access, names } = services;
  const usage = new Usage(services);
  const subjectOf = async ({ credentials, entityName }: RouteCall) => {
    await names.refresh();
    return readSubject(services, credentials, entityName());
  };
  const requireOperatorsRead = async (credentials: BackstageCredentials) => {
    await names.refresh();
    await access.require(credentials, capstanOperatorsReadPermission);
  };

  return jsonRouter(access, {
    [OPERATOR_PATHS.resources]: async call =>
      listResources(services, await subjectOf(call)),
    [OPERATOR_PATHS.schema]: async call => {
      const subject = await subjectOf(call);
      const { crd } = parseInput(crdParams, call.params);
      const choice = parseInput(schemaQuery, call.query);
      return readSchema(services, subject, crd, choice);
    },
    [OPERATOR_PATHS.instances]: async call => {
      const subject = await subjectOf(call);
      const { crd } = parseInput(crdParams, call.params);
      const page = parseInput(pageQuery, call.query);
      return listInstances(services, subject, crd, page);
    },
    [OPERATOR_PATHS.entityOperator]: async ({ credentials, entityName }) => {
      await names.refresh();
      const entity = await access.readableEntity(credentials, entityName());
      const entityRef = stringifyEntityRef(entity);
      const id = entity.metadata.annotations?.[ANNOTATION_OPERATOR];
      // The processor vouches for the annotation only on the kinds that it handles.
      if (!id || !entityRef.startsWith('component:'))
        throw new NotFoundError(`${entityRef} is not an operator`);
      const page = await operatorPage(services, credentials, id);
      const remembered = page.installs.length === 0 && entity.metadata.title;
      return { ...page, entityRef, title: remembered || page.title };
    },
    [OPERATOR_PATHS.upgrades]: async ({ credentials, query }) => {
      await requireOperatorsRead(credentials);
      const { operator } = parseInput(upgradesQuery, query);
      return upgradeView({ ...services, usage }, credentials, operator);
    },
    [OPERATOR_PATHS.operator]: async ({ credentials, params }) => {
      await requireOperatorsRead(credentials);
      const { id } = parseInput(operatorParams, params);
      await requireReadable(services, credentials, id);
      const page = await operatorPage(services, credentials, id);
      if (page.installs.length === 0 && page.sources.every(isCurrent))
        throw new NotFoundError(`No cluster has an operator named ${id}`);
      return page;
    },
  });
}
