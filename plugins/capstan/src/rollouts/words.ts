import type {
  CanaryWeight,
  RollingUpdate,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { count } from '../shared/words';

/** Weights are percent only when they are out of 100. */
export function formatWeight(value: number, max: number): string {
  return max === 100 ? `${value}%` : `${value}/${max}`;
}

/** "20% of traffic", "25% of pods". A target that has not been observed is marked as requested. */
export function describeWeight(weight: CanaryWeight): string {
  const { actual, target, max, basis, verified } = weight;
  if (actual === undefined)
    return `${formatWeight(target, max)} of ${basis} requested`;
  const doubt = verified === false ? ', not verified' : '';
  return `${formatWeight(actual, max)} of ${basis}${doubt}`;
}

/** "Stable 60%", and each further share beside the canary's. Nothing if there are only the two. */
export function describeShares({ others, stable = 0, max }: CanaryWeight) {
  return (others ? [{ name: 'Stable', weight: stable }, ...others] : []).map(
    ({ name, weight }) => `${name} ${formatWeight(weight, max)}`,
  );
}

export function describeStep(step: { index: number; count: number }) {
  const { index, count: all } = step;
  return index < all ? `Step ${index + 1} of ${all}` : 'All steps done';
}

export function isUpdating({ updated, desired, old }: RollingUpdate): boolean {
  return updated < desired || old > 0;
}

export function describeUpdate({ updated, desired }: RollingUpdate): string {
  return `${updated} of ${count(desired, 'pod')} updated`;
}

/** "2 of 3", or "5 of 5 (+1)" while two revisions run side by side. */
export function describeReady(replicas: { ready: number; desired: number }) {
  const { ready, desired } = replicas;
  return ready > desired
    ? `${desired} of ${desired} (+${ready - desired})`
    : `${ready} of ${desired}`;
}
