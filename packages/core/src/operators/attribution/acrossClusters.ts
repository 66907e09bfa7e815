import {
  EVIDENCE_LABELS,
  type EvidenceType,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { compareText } from '../../kubernetes';
import type { KnownCrd } from '../entities/choose';
import { isSharedGroup } from './knownOperators';

const STRONGEST_FIRST = Object.keys(EVIDENCE_LABELS);
const NAMELESS: EvidenceType[] = ['unused-account', 'group'];

/**
 * A CRD without a manager in its own cluster takes its operator from another
 * cluster. So an operator keeps its identity when it loses its manager.
 *
 * @returns A function that finds the copy to follow, for a CRD that needs one.
 */
export function copiesToFollow(
  all: KnownCrd[],
): (name: string, evidence: EvidenceType) => KnownCrd | undefined {
  const strength = (crd: KnownCrd) => STRONGEST_FIRST.indexOf(crd.evidence);
  const strongestLast = all
    .filter(it => !NAMELESS.includes(it.evidence) && !isSharedGroup(it.group))
    .sort(
      (a, b) => strength(b) - strength(a) || compareText(b.cluster, a.cluster),
    );
  const byName = new Map(strongestLast.map(crd => [crd.name, crd]));
  return (name, evidence) =>
    NAMELESS.includes(evidence) ? byName.get(name) : undefined;
}

/** The CRDs of all clusters, after `copiesToFollow`. A package that one cluster has shown stands for its former operator in all. */
export function acrossClusters(all: KnownCrd[]): KnownCrd[] {
  const copyOf = copiesToFollow(all);
  const successors = new Map(
    all
      .filter(it => it.formerOperator)
      .map(it => [`${it.name} ${it.formerOperator}`, it]),
  );
  return all.map(crd => {
    const successor = successors.get(`${crd.name} ${crd.operator.id}`);
    if (successor && crd.evidence !== 'package')
      return { ...crd, operator: successor.operator, evidence: 'package' };
    const copy = copyOf(crd.name, crd.evidence);
    return copy
      ? { ...crd, operator: copy.operator, evidence: 'other-cluster' }
      : crd;
  });
}
