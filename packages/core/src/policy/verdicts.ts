import {
  POLICY_RESULTS,
  POLICY_SEVERITIES,
  type PolicyCounts,
  type Gap,
  type PolicyStatus,
  type PolicyVerdict,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Fault } from './faults';
import type { Finding } from './model';

/** All that is known of one placement's results. */
export interface Assessment {
  /** With its group, if that is not the usual one. */
  kind: string;
  findings: Finding[];
  gaps: Gap[];
  hasEngine: boolean;
}

export function zeros<T extends string>(keys: readonly T[]) {
  return Object.fromEntries(keys.map(key => [key, 0])) as Record<T, number>;
}

export function countFaults(faults: Iterable<Fault>): PolicyCounts {
  const results = zeros(POLICY_RESULTS);
  const severities = zeros(POLICY_SEVERITIES);
  for (const { result, severity } of faults) {
    results[result]++;
    if (result === 'fail') severities[severity]++;
  }
  return { results, severities };
}

/** Why a workload has no results, where it has none and no gap says so. */
export function whyNoResults({ kind, findings, gaps, hasEngine }: Assessment) {
  const hasResults = findings.some(it => !it.isRelated);
  if (kind === 'Service' || hasResults || gaps.length > 0) return undefined;
  const status = hasEngine ? 'not-evaluated' : 'no-engine';
  const reason = hasEngine
    ? 'No policy has a result for it.'
    : 'Its cluster has no policy engine.';
  return { status, reason } as const;
}

function statusOf(
  assessments: Assessment[],
  { results }: PolicyCounts,
  gaps: Gap[],
): PolicyStatus {
  if (gaps.some(({ type }) => type === 'unavailable')) return 'unavailable';
  if (results.fail > 0) return 'failing';
  if (gaps.some(({ type }) => type === 'truncated')) return 'unknown';
  if (results.warn + results.error > 0) return 'warning';
  if (gaps.length > 0) return 'not-evaluated';
  if (assessments.length > 0 && !assessments.some(it => it.hasEngine))
    return 'no-engine';
  // Few policies look at Services, so a Service without results does not keep an entity from passing.
  const areAllEvaluated = assessments.every(
    ({ kind, findings }) =>
      kind === 'Service' ||
      findings.some(it => it.check.result === 'pass' && !it.isRelated),
  );
  return results.pass > 0 && areAllEvaluated ? 'passing' : 'not-evaluated';
}

/**
 * Judges one placement, or all of an entity's. `faults` are those of their findings,
 * and `unsearched` says where the entity may have more placements.
 */
export function policyVerdictOf(
  assessments: Assessment[],
  faults: Fault[],
  unsearched: Gap[] = [],
): PolicyVerdict {
  const all = [...assessments.flatMap(({ gaps }) => gaps), ...unsearched];
  const gaps = [
    ...new Map(all.map(gap => [`${gap.cluster}\n${gap.reason}`, gap])).values(),
  ];
  const counts = countFaults(faults);
  return { status: statusOf(assessments, counts, gaps), counts, gaps };
}
