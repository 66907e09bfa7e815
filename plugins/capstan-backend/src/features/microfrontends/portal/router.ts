import { stringifyEntityRef } from '@backstage/catalog-model';
import type {
  ExplanationResponse,
  MicrofrontendsResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Request, Router } from 'express';
import createRouter from 'express-promise-router';
import { z } from 'zod';
import {
  entityParams,
  filterText,
  pageQuery,
  parseInput,
} from '../../../http/input';
import { explain, subjectsOf } from './explain';
import { memberEntitiesOf, rowsOf, withReadableMembers } from './rows';
import type { SharedServices } from '../../../services/SharedServices';
import { readableAmong } from './readable';
import type { MicrofrontendSignals } from './MicrofrontendSignals';
import type { Views } from './Views';

export const MICROFRONTENDS_PATH =
  '/entities/:kind/:namespace/:name/microfrontends';

const longText = z.string({ error: 'expected one value' }).trim().max(2048);

const explanationQuery = pageQuery.extend({
  cluster: filterText,
  class: filterText,
  area: filterText,
  path: longText.optional().transform(path => path || './'),
  // As in the roles header: any number of values, each split on commas.
  roles: z
    .preprocess(given => [given ?? []].flat().join(), longText)
    .transform(text => text.split(',').flatMap(role => role.trim() || [])),
  take: filterText
    .transform(text => (text === undefined ? undefined : Number(text)))
    .pipe(z.int({ error: 'expected a whole number' }).optional()),
});

export function portalRouter(
  { access, mirror, visibility }: SharedServices,
  views: Views,
  signals: MicrofrontendSignals,
): Router {
  const admit = async (request: Request) => {
    const credentials = await access.credentialsOf(request);
    const name = parseInput(entityParams, request.params);
    const entity = await access.readableEntity(credentials, name);
    const entityRef = stringifyEntityRef(entity);
    return { credentials, entityRef, clusters: await views.read(entity) };
  };

  return createRouter()
    .get(MICROFRONTENDS_PATH, async (request, response) => {
      const { credentials, entityRef, clusters } = await admit(request);
      const rows = rowsOf(clusters, entityRef);
      signals.noteEntity(entityRef, clusters, rows);
      const mayRead = await readableAmong(
        visibility,
        credentials,
        memberEntitiesOf(rows),
      );
      response.json({
        entityRef,
        clusters: clusters.map(({ name }) => name),
        ...withReadableMembers(rows, mayRead),
        sources: clusters.flatMap(({ sources }) => sources),
        errors: mirror.supplierErrors(),
      } satisfies MicrofrontendsResponse);
    })
    .get(`${MICROFRONTENDS_PATH}/explain`, async (request, response) => {
      const { credentials, entityRef, clusters } = await admit(request);
      const {
        cluster,
        class: id,
        ...question
      } = parseInput(explanationQuery, request.query);
      signals.noteExplanation(clusters);
      const subjects = clusters.flatMap(view => subjectsOf(view, entityRef));
      const subject = subjects.find(
        ({ view, frontendClass }) =>
          (cluster ?? view.name) === view.name &&
          [undefined, frontendClass.id, frontendClass.object.name].includes(id),
      );
      const mayRead = await readableAmong(
        visibility,
        credentials,
        Array.from(subject?.view.registry.webComponents.keys() ?? [], key =>
          subject?.view.entityOf('WebComponent', key),
        ),
      );
      response.json({
        classes: subjects.map(({ view, frontendClass }) => ({
          cluster: view.name,
          id: frontendClass.id,
        })),
        explanation: subject && explain(subject, question, mayRead),
        sources: clusters.flatMap(({ sources }) => sources),
      } satisfies ExplanationResponse);
    });
}
