import { objectKey } from '@capstan-gitops/core';
import { borrowedBy } from '../../../workloads/borrowedBy';
import type { DeploymentsDecorator } from '../../../workloads/Deployments';
import type { ActionRights } from '../actions/ActionRights';
import type { Details } from './Details';

/** Adds rollouts, revisions, deliveries, diagnoses and the caller's actions to an entity's placements. */
export function withDetails(
  details: Details,
  rights: ActionRights,
): DeploymentsDecorator {
  return async (response, { entity, placements: placed }, credentials) => {
    const byKey = new Map(placed.map(item => [objectKey(item.object), item]));
    // A workload that only lends its template shows as a part of another.
    const parts = placed.flatMap(item => borrowedBy(item) ?? []);
    const hidden = new Set(parts.map(objectKey));
    const shown = response.placements
      .map(objectKey)
      .filter(key => !hidden.has(key))
      .map(key => byKey.get(key)!)
      .map(item => ({ item, ...details.describe(item) }));
    const detailSources = details.sources();
    await details.failures.hurry(shown.map(({ item }) => item.object));

    const hasActions = shown.some(({ subjects }) =>
      subjects.some(subject => rights.allowed(subject).length > 0),
    );
    const actor = hasActions && (await rights.actorFor(credentials, entity));
    const placements = await Promise.all(
      shown.map(async ({ item, placement, subjects, extraFields }) => {
        for (const subject of subjects)
          if (actor)
            await rights.addOffers(actor, placed, item, subject, placement);
        return { ...extraFields, ...details.diagnose(item, placement) };
      }),
    );
    const environments = response.environments.filter(name =>
      placements.some(({ environment }) => environment === name),
    );
    return { ...response, environments, placements, detailSources };
  };
}
