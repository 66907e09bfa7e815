import { isSameJson } from '../../collections';
import { keyInNamespace, mapValues } from '../../kubernetes';
import type { IndexedWorkload } from '../annotations/readWorkload';
import type { Claim } from '../model';
import { isLabel } from '../annotations/stock';
import { targetOrSelf } from '../declaration';

/**
 * Adds its primary's labels to each target's claim, so that the Kubernetes tab finds
 * the pods that serve. `claims` replace the workloads' own, by `keyInNamespace`.
 */
export function addPrimaryLabels(
  claims: Map<string, Claim>,
  workloads: IndexedWorkload[],
): void {
  const own = new Map(
    workloads.map(it => [keyInNamespace(it.object), it.claim]),
  );
  for (const primary of workloads.filter(it => it.declaration.primaryOf)) {
    const key = keyInNamespace(targetOrSelf(primary));
    const claim = claims.get(key) ?? own.get(key);
    if (!claim) continue;
    const { podLabels } = primary.declaration;
    const primaryLabels = mapValues(claim.matchLabels, (value, label) =>
      podLabels[label] && isLabel(label, podLabels[label])
        ? podLabels[label]
        : value,
    );
    if (!isSameJson(primaryLabels, claim.matchLabels))
      claims.set(key, { ...claim, primaryLabels });
  }
}
