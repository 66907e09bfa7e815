import { stringifyEntityRef } from '@backstage/catalog-model';
import type {
  ExplanationResponse,
  MicrofrontendsResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Router } from 'express';
import { parseInput } from '../../../http/input';
import {
  ENTITY_PATH,
  jsonRouter,
  type RouteCall,
} from '../../../http/jsonRouter';
import type { SharedServices } from '../../../services/SharedServices';
import { explain, explanationQuery, subjectsOf } from './explain';
import type { MicrofrontendSignals } from './MicrofrontendSignals';
import {
  memberEntitiesOf,
  readableAmong,
  rowsOf,
  withReadableMembers,
} from './rows';
import type { ReadViews } from './viewReader';

export const MICROFRONTENDS_PATH = `${ENTITY_PATH}/microfrontends`;

export function portalRouter(
  { access, mirror, visibility }: SharedServices,
  readViews: ReadViews,
  signals: MicrofrontendSignals,
): Router {
  const admit = async ({ credentials, entityName }: RouteCall) => {
    const entity = await access.readableEntity(credentials, entityName());
    const clusters = await readViews(entity);
    const sources = clusters.flatMap(it => it.sources);
    return { entityRef: stringifyEntityRef(entity), clusters, sources };
  };

  async function list(call: RouteCall): Promise<MicrofrontendsResponse> {
    const { entityRef, clusters, sources } = await admit(call);
    const rows = rowsOf(clusters, entityRef);
    signals.noteEntity(entityRef, clusters, rows);
    const members = memberEntitiesOf(rows);
    const mayRead = await readableAmong(visibility, call.credentials, members);
    return {
      entityRef,
      clusters: clusters.map(({ name }) => name),
      ...withReadableMembers(rows, mayRead),
      sources,
      errors: mirror.supplierErrors(),
    };
  }

  async function explainArea(call: RouteCall): Promise<ExplanationResponse> {
    const { entityRef, clusters, sources } = await admit(call);
    const query = parseInput(explanationQuery, call.query);
    const { cluster, class: id } = query;
    signals.noteExplanation(clusters);
    const subjects = clusters.flatMap(view => subjectsOf(view, entityRef));
    const subject = subjects.find(
      ({ view, frontendClass }) =>
        (cluster ?? view.name) === view.name &&
        [undefined, frontendClass.id, frontendClass.object.name].includes(id),
    );
    const ids = [...(subject?.view.registry.webComponents.keys() ?? [])];
    const owners = ids.map(it => subject?.view.entityOf('WebComponent', it));
    const mayRead = await readableAmong(visibility, call.credentials, owners);
    return {
      classes: subjects.map(({ view, frontendClass }) => ({
        cluster: view.name,
        id: frontendClass.id,
      })),
      explanation: subject && explain(subject, query, mayRead),
      sources,
    };
  }

  return jsonRouter(access, {
    [MICROFRONTENDS_PATH]: list,
    [`${MICROFRONTENDS_PATH}/explain`]: explainArea,
  });
}
