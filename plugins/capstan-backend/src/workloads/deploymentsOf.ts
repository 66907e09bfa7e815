import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import {
  isCurrent,
  type DeploymentsResponse,
  type Placement,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  compareText,
  distinctProblems,
  objectKey,
  orderEnvironments,
  ownerMismatches,
  problemsOf,
  recordedProblems,
} from '@capstan-gitops/core';
import type { Fleet, Placed } from './Fleet';

const STARTED_AT = new Date().toISOString();

function stalenessOf(fleet: Fleet, { object }: Placed): Placement['stale'] {
  const source = fleet.sourceOf(object);
  if (!source)
    return {
      since: STARTED_AT,
      reason: `Capstan no longer watches this part of ${object.cluster}`,
    };
  return isCurrent(source)
    ? undefined
    : { since: source.since, reason: source.reason ?? source.state };
}

export function toPlacement(fleet: Fleet, placed: Placed): Placement {
  const { object, environment, linkedBy, workload } = placed;
  return {
    ...object,
    environment,
    linkedBy,
    observed: workload !== undefined,
    createdAt: workload?.createdAt,
    ...(workload?.status ?? {
      images: [],
      health: object.kind === 'Service' ? undefined : 'unknown',
    }),
    stale: stalenessOf(fleet, placed),
  };
}

export function deploymentsOf(
  fleet: Fleet,
  entity: Entity,
  placed: Placed[],
): DeploymentsResponse {
  const placements = placed
    .map(item => toPlacement(fleet, item))
    .sort((a, b) => compareText(objectKey(a), objectKey(b)));
  // The mirror knows sooner than the catalog that an annotation is fixed, where it can see.
  const recorded = recordedProblems(entity).filter(
    problem =>
      problem.type === 'catalog-url' ||
      problem.type === 'unknown-owner' ||
      placements.some(placement => !placement.observed),
  );
  const admission = fleet.admissionOf(entity);
  return {
    entityRef: stringifyEntityRef(entity),
    environments: orderEnvironments(
      placements.map(({ environment }) => environment),
      fleet.settings.environments,
    ),
    placements,
    sources: fleet.sources(),
    problems: distinctProblems([
      ...recorded,
      ...problemsOf(admission, fleet.settings),
      ...fleet.selectors.problemsOf(entity),
      ...ownerMismatches(
        entity,
        admission.claims,
        fleet.settings.annotationPrefix,
      ),
    ]),
  };
}
