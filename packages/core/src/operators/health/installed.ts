import type { ReplicaSet } from '../../kubernetes';
import {
  packageIdentity,
  serviceVersionIdentity,
} from '../attribution/identity';
import type {
  Attribution,
  ClusterEvidence,
  KindedWorkload,
  OperatorIdentity,
} from '../attribution/model';
import { InstalledPackages } from '../compositionPackages/InstalledPackages';
import type { CrdSummary } from '../kinds/crds';

export interface AttributedCrd extends Attribution {
  crd: CrdSummary;
}

/** One operator in one cluster. */
export interface InstalledOperator {
  operator: OperatorIdentity;
  /** None if its package failed before it installed any. */
  offers: AttributedCrd[];
}

/** What an install's release and health are worked out from. */
export interface InstallContext {
  evidence: ClusterEvidence;
  /** Whether a namespace's Services and workloads are known as they are now. */
  knows(namespace: string): boolean;
  /** A Deployment's ReplicaSets. Empty where they cannot be read. */
  replicaSetsOf(workload: KindedWorkload): ReplicaSet[];
  /** The ISO time at which the last certificate of a bundle expires. */
  expiryOf(caBundle: string): string | undefined;
  now: number;
}

/** A cluster's operators by id: those of its CRDs, and those that only a package tells of. */
export function installedOperators(
  crds: Iterable<AttributedCrd>,
  evidence: ClusterEvidence,
): Map<string, InstalledOperator> {
  const installed = new Map<string, InstalledOperator>();
  for (const [id, offers] of Map.groupBy(crds, it => it.operator.id)) {
    const described = offers.findLast(it => it.evidence.type === 'olm');
    const { operator } = described ?? offers[offers.length - 1];
    installed.set(id, { operator, offers });
  }
  const { serviceVersions, subscriptions, extensions } = evidence;
  for (const operator of [
    ...serviceVersions.map(it => serviceVersionIdentity(it, evidence)),
    ...subscriptions.map(it => packageIdentity(it.packageName)),
    ...extensions.map(it => packageIdentity(it.packageName)),
  ]) {
    if (!installed.has(operator.id))
      installed.set(operator.id, { operator, offers: [] });
  }
  for (const { operator, active } of InstalledPackages.in(evidence).all)
    installed.set(operator.id, {
      operator: { ...operator, description: active?.description },
      offers: installed.get(operator.id)?.offers ?? [],
    });
  return installed;
}
