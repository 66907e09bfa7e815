import {
  EVIDENCE_LABELS,
  type EvidenceType,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { stableJson } from '../../collections';
import { compareText } from '../../kubernetes';
import type { LinkedInstance } from '../links/InstanceIndex';
import type { KnownCrd } from './choose';

export type EvidenceTopic = 'packages' | 'roles' | 'webhooks' | 'managers';

const STRONGEST_FIRST = Object.keys(EVIDENCE_LABELS);
/** What must be readable for a type of evidence to be found. */
export const TOPICS_BEHIND: Record<EvidenceType, EvidenceTopic[]> = {
  olm: ['packages'],
  'cluster-extension': ['packages'],
  package: ['packages'],
  'status-writer': ['packages', 'managers', 'roles'],
  'conversion-webhook': ['packages', 'managers'],
  'admission-webhook': ['packages', 'managers', 'webhooks'],
  helm: ['packages', 'managers'],
  labels: ['packages', 'managers'],
  'well-known': [],
  'other-cluster': [],
  definition: [],
  'unused-account': ['packages', 'managers', 'roles'],
  group: [],
};

/**
 * What to store of a CRD that exists. Evidence that cannot be read now still
 * counts, unless stronger evidence has turned up.
 */
export function rememberCrd(
  found: KnownCrd,
  stored: KnownCrd | undefined,
  isUnread: (topic: EvidenceTopic) => boolean,
): KnownCrd {
  if (!stored) return found;
  const { operator, evidence } = stored;
  const formerOperator =
    evidence === 'package' ? stored.formerOperator : operator.id;
  const fresh =
    found.evidence === 'package' ? { ...found, formerOperator } : found;
  if (!TOPICS_BEHIND[evidence].some(isUnread)) return fresh;
  const isStronger =
    STRONGEST_FIRST.indexOf(found.evidence) < STRONGEST_FIRST.indexOf(evidence);
  return isStronger ? fresh : { ...fresh, operator, evidence };
}

/**
 * That a component has instances of a CRD somewhere. It names no instance, so
 * that they can come and go. It is stored, so a change of its shape needs a migration.
 */
export interface CrdUse {
  crd: string;
  cluster: string;
  namespace: string;
  via?: ObjectRef;
  needsApplication?: boolean;
  requested?: string;
  /** From the annotations of an instance that is not beside the workload. */
  team?: string;
  sharedWith?: string[];
}

export function useOf(link: LinkedInstance): CrdUse {
  const { crd, cluster, via, needsApplication, requested } = link;
  const { namespace, team, sharedWith } = link.instance;
  const use = { crd, cluster, namespace, via, needsApplication, requested };
  return via?.namespace === namespace ? use : { ...use, team, sharedWith };
}

/** Each value once, in an order that does not depend on the given one. */
export const sortedDistinct = <T>(values: T[]): T[] =>
  [...new Map(values.map(it => [stableJson(it), it]))]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, value]) => value);

/**
 * What to store of a component's uses: those found where all can be seen, and
 * the stored ones everywhere else.
 */
export function rememberUses(
  links: LinkedInstance[],
  stored: CrdUse[],
  isCertain: (use: CrdUse) => boolean,
): CrdUse[] {
  const found = links.map(useOf);
  return sortedDistinct([
    ...sortedDistinct(found).filter(isCertain),
    ...stored.filter(use => !isCertain(use)),
  ]);
}
