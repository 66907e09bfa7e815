import { stringifyEntityRef } from '@backstage/catalog-model';
import { InputError } from '@backstage/errors';
import type {
  ExplanationResponse,
  MicrofrontendsResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MicrofrontendServer } from '@capstan-gitops/backstage-plugin-capstan-node';
import { Router } from 'express';
import { parseInput } from '../../../http/input';
import {
  ENTITY_PATH,
  jsonRouter,
  type RouteCall,
} from '../../../http/jsonRouter';
import { switchedOff } from '../../../http/switchedOff';
import type { SharedServices } from '../../../services/SharedServices';
import { explain, explanationQuery, subjectsOf } from './explain';
import { MicrofrontendSignals } from './MicrofrontendSignals';
import {
  memberEntitiesOf,
  readableAmong,
  rowsOf,
  withReadableMembers,
} from './rows';
import { viewReader, type ReadViews } from './viewReader';

const SERVER_PACKAGE =
  '@capstan-gitops/backstage-plugin-capstan-microfrontend-server';
const answerOff = switchedOff('Microfrontends', ['microfrontends']);

const MICROFRONTENDS_PATH = `${ENTITY_PATH}/microfrontends`;

function portalRouter(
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

/** Wires the routes and signals of the Microfrontends tab. `server` is the one that runs in this backend. */
export function startMicrofrontendPortal(
  services: SharedServices,
  server?: MicrofrontendServer,
): void {
  if (services.config.microfrontends.server.enabled && !server)
    throw new InputError(
      `Invalid configuration. capstan.microfrontends.server.enabled is true, but this backend lacks the server. Install ${SERVER_PACKAGE}, and add it with backend.add(import('${SERVER_PACKAGE}'))`,
    );
  const { workloads, httpRouter, microfrontends, mirror } = services;
  if (!microfrontends.isEnabled) {
    httpRouter.use(Router().use(MICROFRONTENDS_PATH, answerOff));
    return;
  }

  const readViews = viewReader(services, server);
  const signals = new MicrofrontendSignals(readViews, services);
  if (server) server.onChange = () => signals.noteChange();
  httpRouter.use(portalRouter(services, readViews, signals));

  const stops = [
    microfrontends.onChange(() => signals.noteChange()),
    mirror.onSourcesChange(() => signals.noteChange()),
    workloads.graph.onChange(({ declarations }) => {
      if (declarations) signals.noteChange();
    }),
    () => signals.stop(),
  ];
  services.lifecycle.addShutdownHook(() => stops.forEach(stop => stop()));
}
