import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { NotFoundError } from '@backstage/errors';
import {
  ANNOTATION_OPERATOR,
  capstanOperatorEventsReadPermission,
  capstanOperatorsReadPermission,
  isCurrent,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Request, Router } from 'express';
import createRouter from 'express-promise-router';
import { z } from 'zod';
import type { Access } from '../../http/Access';
import {
  entityParams,
  filterText,
  pageQuery,
  parseInput,
} from '../../http/input';
import type { OperatorNames } from './OperatorNames';
import type { OperatorPages } from './OperatorPages';
import type { Resources } from './Resources';
import type { Upgrades } from './Upgrades';

const ENTITY = '/entities/:kind/:namespace/:name';

export const OPERATOR_PATHS = {
  resources: `${ENTITY}/resources`,
  schema: `${ENTITY}/resources/:crd/schema`,
  instances: `${ENTITY}/resources/:crd/instances`,
  entityOperator: `${ENTITY}/operator`,
  upgrades: '/operators',
  operator: '/operators/:id',
};

const named = (expected: string) =>
  z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[a-z0-9._-]{1,253}$/, `expected ${expected}`);
const lowerCaseFilter = filterText.transform(text => text?.toLowerCase());

const crdParams = z.object({
  crd: named('the name of a CRD, such as certificates.cert-manager.io'),
});
const operatorParams = z.object({ id: named('the id of an operator') });
const schemaQuery = z.object({ cluster: filterText, version: lowerCaseFilter });
const upgradesQuery = z.object({ operator: lowerCaseFilter });

export function operatorsRouter(parts: {
  access: Access;
  names: OperatorNames;
  pages: OperatorPages;
  resources: Resources;
  upgrades: Upgrades;
}): Router {
  const { access, names, pages, resources, upgrades } = parts;
  const admit = async (request: Request) => {
    const credentials = await access.credentialsOf(request);
    await names.refresh();
    return credentials;
  };
  const subjectOf = async (request: Request) =>
    resources.subject(
      await admit(request),
      parseInput(entityParams, request.params),
    );
  const fleetReader = async (request: Request) => {
    const credentials = await admit(request);
    await access.require(credentials, capstanOperatorsReadPermission);
    return credentials;
  };
  const pageOf = async (credentials: BackstageCredentials, id: string) => {
    const permission = capstanOperatorEventsReadPermission;
    return pages.read(id, await access.allows(credentials, { permission }));
  };

  return createRouter()
    .get(OPERATOR_PATHS.resources, async (request, response) => {
      response.json(resources.list(await subjectOf(request)));
    })
    .get(OPERATOR_PATHS.schema, async (request, response) => {
      const subject = await subjectOf(request);
      const { crd } = parseInput(crdParams, request.params);
      const choice = parseInput(schemaQuery, request.query);
      response.json(await resources.schema(subject, crd, choice));
    })
    .get(OPERATOR_PATHS.instances, async (request, response) => {
      const subject = await subjectOf(request);
      const { crd } = parseInput(crdParams, request.params);
      const page = parseInput(pageQuery, request.query);
      response.json(await resources.instances(subject, crd, page));
    })
    .get(OPERATOR_PATHS.entityOperator, async (request, response) => {
      const credentials = await admit(request);
      const name = parseInput(entityParams, request.params);
      const entity = await access.readableEntity(credentials, name);
      const entityRef = stringifyEntityRef(entity);
      const id = entity.metadata.annotations?.[ANNOTATION_OPERATOR];
      // The processor vouches for the annotation only on the kinds that it handles.
      if (!id || !entityRef.startsWith('component:'))
        throw new NotFoundError(`${entityRef} is not an operator`);
      const page = await pageOf(credentials, id);
      const remembered = page.installs.length === 0 && entity.metadata.title;
      response.json({ ...page, entityRef, title: remembered || page.title });
    })
    .get(OPERATOR_PATHS.upgrades, async (request, response) => {
      const credentials = await fleetReader(request);
      const { operator } = parseInput(upgradesQuery, request.query);
      response.json(await upgrades.read(credentials, operator));
    })
    .get(OPERATOR_PATHS.operator, async (request, response) => {
      const credentials = await fleetReader(request);
      const { id } = parseInput(operatorParams, request.params);
      await pages.requireReadable(credentials, id);
      const page = await pageOf(credentials, id);
      if (page.installs.length === 0 && page.sources.every(isCurrent))
        throw new NotFoundError(`No cluster has an operator named ${id}`);
      response.json(page);
    });
}
