import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { getCompoundEntityRef } from '@backstage/catalog-model';
import { NotFoundError } from '@backstage/errors';
import {
  isKind,
  type FarmRollout,
  type ObjectRef,
  type Placement,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  compareText,
  objectKey,
  rolloutKind,
  type RolloutState,
} from '@capstan-gitops/core';
import type { Router } from 'express';
import createRouter from 'express-promise-router';
import { z } from 'zod';
import type { Placed } from '../workloads/WorkloadIndex';
import {
  filterText,
  lowerCaseFilter,
  parseComponentRef,
  parseInput,
} from '../http/input';
import { switchedOff } from '../http/switchedOff';
import { REF_FIELDS } from '../ownership/readCatalog';
import type { SharedServices } from '../services/SharedServices';
import { sendFarmList } from './sendFarmList';

const rolloutsQuery = z.object({
  cluster: filterText,
  namespace: lowerCaseFilter,
  componentId: filterText,
});

const UID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

async function placementsOfComponent(
  { access, catalog, workloads }: SharedServices,
  credentials: BackstageCredentials,
  id: string,
): Promise<ObjectRef[]> {
  async function findByUid() {
    const { items } = await catalog.getEntities(
      { filter: { 'metadata.uid': id }, fields: REF_FIELDS },
      await access.forCatalog(credentials),
    );
    return items.map(getCompoundEntityRef).at(0);
  }
  const name = UID.test(id)
    ? await findByUid()
    : parseComponentRef('componentId', id);
  if (!name) return [];
  try {
    const entity = await access.readableEntity(credentials, name);
    return workloads.placementsOf(entity).map(({ object }) => object);
  } catch (error) {
    // As a filter, a component that does not exist matches nothing.
    if (error instanceof NotFoundError) return [];
    throw error;
  }
}

async function visibleWorkloads(
  { workloads, visibility }: SharedServices,
  credentials: BackstageCredentials,
): Promise<ObjectRef[]> {
  const rights = await visibility.rightsOf(credentials);
  if (rights.readsAll && rights.readsUncatalogued)
    return Array.from(workloads.graph.workloads(), ({ object }) => object);
  const rows = await visibility.rowsFor(credentials, rights);
  return rows.map(({ row }) => row.object);
}

function toFarmRollout(
  { reported, weight, activeHash, previewHash }: RolloutState,
  { rollout, stale, ...object }: Placement,
  now: string,
): FarmRollout {
  const runs = (rollout?.analysisRuns ?? [])
    .filter(({ current }) => current)
    .map(({ name, phase, message, stoppedEarly }) => ({
      name,
      phase,
      message,
      stoppedEarly,
    }));
  return {
    cluster: object.cluster,
    name: object.name,
    namespace: object.namespace,
    phase: reported.phase ?? 'Unknown',
    message: reported.message,
    canaryWeight: weight?.routing && (weight.routing.canary * 100) / weight.max,
    canaryWeightVerified: weight?.routing?.verified,
    blueGreenActive: activeHash,
    blueGreenPreview: previewHash,
    analysisRunResults: runs.length > 0 ? runs : undefined,
    updatedAt: stale?.since ?? now,
    stale,
  };
}

/**
 * Farm's contract lists Argo Rollouts, so this route reads that kind itself.
 *
 * @param details - Absent while rollouts are switched off.
 */
export function farmRolloutsRouter(
  services: SharedServices,
  details: { describe(placed: Placed): { placement: Placement } } | undefined,
): Router {
  if (!details) {
    const answerOff = switchedOff('Rollouts', ['rollouts', 'workloads']);
    return createRouter().get('/rollouts', answerOff);
  }
  const { access, workloads, mirror } = services;
  const rollouts = mirror.watch(rolloutKind);
  return createRouter().get('/rollouts', async (request, response) => {
    const credentials = await access.credentialsOf(request);
    const { cluster, namespace, componentId } = parseInput(
      rolloutsQuery,
      request.query,
    );
    const isSought = (place: { cluster: string; namespace?: string }) =>
      (!cluster || place.cluster === cluster) &&
      (!namespace || (place.namespace ?? namespace) === namespace);

    const objects = componentId
      ? await placementsOfComponent(services, credentials, componentId)
      : await visibleWorkloads(services, credentials);
    const now = new Date().toISOString();
    const items = objects
      .filter(object => isKind(object, 'Rollout') && isSought(object))
      .sort((a, b) => compareText(objectKey(a), objectKey(b)))
      .flatMap(object => {
        const state = rollouts.get(
          object.cluster,
          object.namespace,
          object.name,
        );
        const workload = workloads.graph.workload(object);
        if (!state || !workload) return [];
        const placed = { object, workload, linkedBy: 'selector' as const };
        return toFarmRollout(state, details.describe(placed).placement, now);
      });
    const sources = rollouts.sources().filter(isSought);
    // A failing supplier does not concern a cluster that is known anyway.
    const errors = cluster && sources.length > 0 ? [] : mirror.supplierErrors();
    sendFarmList(response, items, sources, errors);
  });
}
