import type { CanaryWeight } from '@capstan-gitops/backstage-plugin-capstan-common';
import { sumOf, type ReplicaSet } from '../../kubernetes';
import type { Routing } from './routing';
import { isPromoted, type RolloutState } from './state';

function byRouter(
  routing: Routing,
  earlier: readonly ReplicaSet[],
  max: number,
) {
  const { canary, canaryHash, verified } = routing;
  // The router can still point at the canary that this one replaces.
  const isEarlier =
    canary > 0 && earlier.some(({ hash }) => hash && hash === canaryHash);
  const actual = isEarlier ? 0 : canary;
  const others = isEarlier
    ? [
        { name: `Earlier canary ${canaryHash}`, weight: canary },
        ...routing.others,
      ]
    : routing.others;
  if (others.length === 0) return { actual, verified };
  const stable = others.reduce((rest, it) => rest - it.weight, max - actual);
  return { actual, verified, others, stable: Math.max(stable, 0) };
}

export function weightOf(
  rollout: RolloutState,
  replicaSets: readonly ReplicaSet[] | undefined,
): CanaryWeight | undefined {
  if (!rollout.weight) return undefined;
  const { currentHash } = rollout;
  const { target, max, hasRouter, routing } = rollout.weight;
  const weight = {
    target,
    max,
    basis: hasRouter ? 'traffic' : 'pods',
  } as const;
  if (isPromoted(rollout)) {
    const { canary = 0, canaryHash = currentHash, verified } = routing ?? {};
    if (!hasRouter || canary === 0 || canaryHash === currentHash)
      return { ...weight, actual: max };
    // With dynamicStableScale, a rollback takes traffic from the canary only as stable pods come up.
    const others = [{ name: `Earlier canary ${canaryHash}`, weight: canary }];
    const rest = max - canary;
    return { ...weight, actual: rest, stable: rest, verified, others };
  }
  if (hasRouter) {
    const earlier =
      replicaSets?.filter(({ hash }) => hash !== currentHash) ?? [];
    return routing
      ? { ...weight, ...byRouter(routing, earlier, max) }
      : { ...weight, assumed: true };
  }
  if (!replicaSets) return weight;
  const all = sumOf(replicaSets, 'available');
  const canary = replicaSets.find(({ hash }) => hash && hash === currentHash);
  const pods = canary?.available ?? 0;
  const share = pods > 0 && all > 0 ? Math.min(pods / all, 1) : 0;
  return { ...weight, actual: Math.round(share * max) };
}
