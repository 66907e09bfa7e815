import type {
  ObjectRef,
  Gap,
  PolicyVerdict,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { faultsOf, type Fault } from './faults';
import type { FaultFilter } from './filters';
import type { EntityFaults } from './ranking';
import { policyVerdictOf, whyNoResults, type Assessment } from './verdicts';

/** All that is known of one entity's results. */
export interface JudgedEntity {
  entityRef: string;
  owner?: string;
  assessed: (Assessment & { object: ObjectRef; environment?: string })[];
  /** The gaps of clusters in which the entity may have more placements. */
  unsearched: Gap[];
  faults: Fault[];
  verdict: PolicyVerdict;
}

function verdictOfMatching(
  placed: Assessment[],
  faults: Fault[],
  unsearched: Gap[],
  filter: FaultFilter,
): PolicyVerdict | undefined {
  const matching = new Set(faults.flatMap(({ findings }) => findings));
  const parts = placed.flatMap(part => {
    const findings = part.findings.filter(it => matching.has(it));
    const gaps = part.gaps.filter(gap => filter.admitsGap(gap));
    return findings.length + gaps.length > 0 || whyNoResults(part)
      ? { ...part, findings, gaps }
      : [];
  });
  const verdict = policyVerdictOf(parts, faults, unsearched);
  if (faults.length + verdict.gaps.length === 0) return undefined;
  if (!filter.picksUnfailed) return verdict;
  // A filter for passes must not make a failing entity count as passing.
  const all = faultsOf(placed.flatMap(({ findings }) => findings));
  const { status } = policyVerdictOf(placed, all, unsearched);
  return status === verdict.status ? verdict : undefined;
}

/** An entity as a filter shows it. It has no verdict if nothing of it matches. */
export function narrowEntity(
  entity: JudgedEntity,
  filter: FaultFilter,
  admitsCluster: (name: string) => boolean,
): EntityFaults & { verdict?: PolicyVerdict } {
  const { entityRef, owner, assessed } = entity;
  const faults = filter.pick(entity.faults);
  const placed = assessed.filter(({ object, environment }) =>
    filter.admitsPlace(object.cluster, environment),
  );
  const unsearched = entity.unsearched.filter(it => admitsCluster(it.cluster));
  const part = { entityRef, owner, faults };
  if (placed.length + unsearched.length === 0) return part;
  if (filter.picksResults) {
    const verdict = verdictOfMatching(placed, faults, unsearched, filter);
    return { ...part, verdict };
  }
  const isWhole =
    placed.length === assessed.length &&
    unsearched.length === entity.unsearched.length;
  return {
    ...part,
    verdict: isWhole
      ? entity.verdict
      : policyVerdictOf(placed, faults, unsearched),
    silent: placed.flatMap(({ object, environment, ...assessment }) => {
      const why = whyNoResults(assessment);
      return why ? { object, environment, ...why } : [];
    }),
  };
}
