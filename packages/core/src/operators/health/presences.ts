import {
  packageIdentity,
  serviceVersionIdentity,
} from '../attribution/identity';
import type {
  Attribution,
  ClusterEvidence,
  OperatorIdentity,
} from '../attribution/model';
import type { CrdSummary } from '../kinds/crds';

/** @public */
export interface AttributedCrd extends Attribution {
  crd: CrdSummary;
}

/**
 * One operator in one cluster.
 *
 * @public
 */
export interface Presence {
  operator: OperatorIdentity;
  /** None if its package failed before it installed any. */
  offers: AttributedCrd[];
}

/**
 * A cluster's operators by id: those of its CRDs, and those that only OLM knows of.
 *
 * @public
 */
export function presencesOf(
  crds: Iterable<AttributedCrd>,
  evidence: ClusterEvidence,
): Map<string, Presence> {
  const presences = new Map<string, Presence>();
  for (const [id, offers] of Map.groupBy(crds, it => it.operator.id)) {
    const described = offers.findLast(it => it.evidence.type === 'olm');
    const { operator } = described ?? offers[offers.length - 1];
    presences.set(id, { operator, offers });
  }
  for (const operator of [
    ...evidence.serviceVersions.map(it => serviceVersionIdentity(it, evidence)),
    ...[...evidence.subscriptions, ...evidence.extensions].map(it =>
      packageIdentity(it.packageName),
    ),
  ]) {
    if (!presences.has(operator.id))
      presences.set(operator.id, { operator, offers: [] });
  }
  return presences;
}
