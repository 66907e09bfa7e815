import type { Placement } from '@capstan-gitops/backstage-plugin-capstan-common';

export interface EnvironmentGroup {
  environment: string | undefined;
  placements: Placement[];
}

/**
 * Environments in the given order, then any other, then the placements that
 * have none. Within each, those without health (Services) come last.
 */
export function groupByEnvironment(
  order: string[],
  placements: Placement[],
): EnvironmentGroup[] {
  const environmentOf = (p: Placement) => p.environment || undefined;
  const named = [...order, ...placements.map(environmentOf)].filter(Boolean);
  const sorted = placements.toSorted(
    (a, b) => Number(!a.health) - Number(!b.health),
  );
  return [...new Set(named), undefined]
    .map(environment => ({
      environment,
      placements: sorted.filter(p => environmentOf(p) === environment),
    }))
    .filter(group => group.placements.length > 0);
}
