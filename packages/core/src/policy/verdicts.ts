import {
  POLICY_RESULTS,
  POLICY_SEVERITIES,
  type PolicyCounts,
  type PolicyGap,
  type PolicyStatus,
  type PolicyVerdict,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Fault } from './faults';
import type { Finding } from './model';

/**
 * All that is known of one placement's results.
 *
 * @public
 */
export interface Assessment {
  kind: string;
  findings: Finding[];
  gaps: PolicyGap[];
  hasEngine: boolean;
}

export function zeros<T extends string>(keys: readonly T[]) {
  return Object.fromEntries(keys.map(key => [key, 0])) as Record<T, number>;
}

/** @public */
export function countFaults(faults: Iterable<Fault>): PolicyCounts {
  const results = zeros(POLICY_RESULTS);
  const severities = zeros(POLICY_SEVERITIES);
  for (const { result, severity } of faults) {
    results[result]++;
    if (result === 'fail') severities[severity]++;
  }
  return { results, severities };
}

function statusOf(
  assessments: Assessment[],
  { results }: PolicyCounts,
  gaps: PolicyGap[],
): PolicyStatus {
  if (gaps.some(({ type }) => type === 'unavailable')) return 'unavailable';
  if (results.fail > 0) return 'failing';
  if (gaps.length > 0) return 'unknown';
  if (results.warn + results.error > 0) return 'warning';
  if (assessments.length > 0 && !assessments.some(it => it.hasEngine))
    return 'no-engine';
  // Few policies look at Services, so one without results spoils nothing.
  const areAllEvaluated = assessments.every(
    ({ kind, findings }) =>
      kind === 'Service' || findings.some(it => it.check.result === 'pass'),
  );
  return results.pass > 0 && areAllEvaluated ? 'passing' : 'not-evaluated';
}

/**
 * Judges one placement, or all of an entity's. `faults` are those of their findings,
 * and `unsearched` says where the entity may have more placements.
 *
 * @public
 */
export function policyVerdictOf(
  assessments: Assessment[],
  faults: Fault[],
  unsearched: PolicyGap[] = [],
): PolicyVerdict {
  const all = [...assessments.flatMap(({ gaps }) => gaps), ...unsearched];
  const gaps = [
    ...new Map(all.map(gap => [`${gap.cluster}\n${gap.reason}`, gap])).values(),
  ];
  const counts = countFaults(faults);
  return { status: statusOf(assessments, counts, gaps), counts, gaps };
}
