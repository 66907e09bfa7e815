import { objectKey } from '@capstan-gitops/core';
import { borrowedBy } from '../../../workloads/borrowedBy';
import type { DeploymentsDecorator } from '../../../workloads/Deployments';
import type { ActionRights } from '../actions/ActionRights';
import type { Details } from './Details';

/** Adds rollouts, revisions, Applications and the caller's actions to an entity's placements. */
export function withDetails(
  details: Details,
  rights: ActionRights,
): DeploymentsDecorator {
  return async (response, { entity, placements: placed }, credentials) => {
    const borrowed = new Set(
      placed.flatMap(item => borrowedBy(item) ?? []).map(objectKey),
    );
    const byKey = new Map(placed.map(item => [objectKey(item.object), item]));
    const shown = response.placements
      .map(objectKey)
      .filter(key => !borrowed.has(key))
      .map(key => byKey.get(key)!);
    const placements = shown.map(item => details.describe(item));
    const detailSources = details.sources();

    if (rights.isEnabled && placements.some(({ rollout }) => rollout)) {
      const actor = await rights.actorFor(credentials, entity);
      placements.forEach(({ rollout, stale }, index) => {
        if (rollout)
          Object.assign(rollout, rights.offer(actor, shown[index], stale));
      });
    }
    const environments = response.environments.filter(name =>
      placements.some(({ environment }) => environment === name),
    );
    return { ...response, environments, placements, detailSources };
  };
}
