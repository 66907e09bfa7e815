import {
  POLICY_SEVERITIES,
  type PolicyOverviewResponse,
  type ObjectRef,
  type PolicyRank,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { compareText } from '../kubernetes';
import type { Fault } from './faults';
import { zeros } from './verdicts';

/** The faults of one entity or, without a ref, those of no entity: a team's or nobody's. */
export interface EntityFaults {
  entityRef?: string;
  owner?: string;
  faults: Fault[];
  /** Its workloads that have no result. */
  silent?: {
    object: ObjectRef;
    environment?: string;
    status: string;
    reason: string;
  }[];
}

function compareRanks(a: PolicyRank, b: PolicyRank): number {
  const graver = POLICY_SEVERITIES.find(
    severity => a.severities[severity] !== b.severities[severity],
  );
  return (
    b.failures - a.failures ||
    (graver ? b.severities[graver] - a.severities[graver] : 0) ||
    b.warnings - a.warnings
  );
}

function rankBy<Names extends object>(
  all: EntityFaults[],
  namesOf: (fault: Fault, entity: EntityFaults) => Names,
): (PolicyRank & Names)[] {
  const ranks = new Map<string, PolicyRank & Names>();
  for (const entity of all) {
    const failed = new Set<PolicyRank>();
    for (const fault of entity.faults) {
      if (fault.result !== 'fail' && fault.result !== 'warn') continue;
      const names = namesOf(fault, entity);
      const key = Object.values(names).join('\n');
      const rank = ranks.get(key) ?? {
        ...names,
        failures: 0,
        warnings: 0,
        severities: zeros(POLICY_SEVERITIES),
        entities: 0,
      };
      ranks.set(key, rank);
      if (fault.result === 'warn') {
        rank.warnings++;
      } else {
        rank.failures++;
        rank.severities[fault.severity]++;
        failed.add(rank);
      }
    }
    if (entity.entityRef) for (const rank of failed) rank.entities++;
  }
  return [...ranks]
    .sort(
      ([keyA, a], [keyB, b]) => compareRanks(a, b) || compareText(keyA, keyB),
    )
    .map(([, rank]) => rank);
}

/** Policies and teams, with most failures first. */
export function rankFaults(
  all: EntityFaults[],
): Pick<PolicyOverviewResponse, 'policies' | 'teams'> {
  return {
    policies: rankBy(all, ({ policy, engine }) => ({ policy, engine })),
    teams: rankBy(all, (_, { owner }) => ({ owner })),
  };
}
