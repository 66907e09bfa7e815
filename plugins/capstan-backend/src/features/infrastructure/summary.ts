import {
  gravityOf,
  type InfrastructureTree,
  type InfrastructureTrouble,
  type Placement,
  type WithheldInfrastructure,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { byKeys, recordedInstances, refOf } from '@capstan-gitops/core';
import type { SharedServices } from '../../services/SharedServices';
import type { DeploymentsDecorator } from '../../workloads/Deployments';
import { dependenciesIn } from './dependencies';
import { rootAbove } from './linkedInstances';
import { nodeAt } from './nodes';
import type { View, ViewReader } from './ViewReader';

const MAX_TROUBLES = 20;

export function troubleOf(tree: InfrastructureTree): InfrastructureTrouble[] {
  const { environment, dependency, health, causes } = tree;
  if (health === 'healthy') return [];
  const [cause] = causes;
  const since = cause?.since ?? tree.since;
  const instance = refOf(tree);
  // One kind's watch can fail while the root's works.
  const blamed = cause && nodeAt(tree, cause.object);
  const stale = blamed?.stale ?? tree.stale;
  return [{ environment, dependency, health, since, stale, instance, cause }];
}

function ofWithheld(withheld: WithheldInfrastructure): InfrastructureTrouble[] {
  const { environment, dependency, owner, since, isFailing } = withheld;
  return isFailing
    ? [{ environment, dependency, health: 'degraded', since, owner }]
    : [];
}

/** @param environments - Where the entity runs. A dependency elsewhere does not concern it. */
function troublesIn({ trees, withheld }: View, environments: unknown[]) {
  const concerns = ({ dependency, environment }: InfrastructureTrouble) =>
    !dependency ||
    !environment ||
    environments.length === 0 ||
    environments.some(it => (it ?? environment) === environment);
  return [...trees.flatMap(troubleOf), ...withheld.flatMap(ofWithheld)]
    .filter(concerns)
    .sort(byKeys(it => [gravityOf(it)]))
    .slice(0, MAX_TROUBLES);
}

/** Adds what is not ready of an entity's infrastructure to its deployments, and each placement's maker. */
export function withInfrastructure(
  services: SharedServices,
  reader: ViewReader,
): DeploymentsDecorator {
  const { infrastructure } = services;
  const isInUse = () =>
    infrastructure.instanceKinds().length > 0 ||
    infrastructure.sources().some(it => it.state === 'stale');
  const isComposed = (it: Placement) =>
    Boolean(infrastructure.workload(it)?.found.makers.length);

  return async (response, { entity }, credentials) => {
    const mayHaveMore =
      dependenciesIn(entity).length > 0 || response.placements.some(isComposed);
    if (recordedInstances(entity).length === 0 && !(mayHaveMore && isInUse()))
      return response;
    const environments = response.placements.map(it => it.environment);
    const troubles = await reader.read(
      credentials,
      entity,
      'infrastructureSummary',
      view => troublesIn(view, environments),
    );
    return {
      ...response,
      placements: response.placements.map(placement => ({
        ...placement,
        instance: rootAbove(services, placement)?.object,
      })),
      infrastructure: troubles.length > 0 ? troubles : undefined,
    };
  };
}
