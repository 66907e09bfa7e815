import type {
  Health,
  OperatorInstall,
  OperatorManager,
  OperatorPackage,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { sortedSet } from '../../collections';
import { distinctManagers, managerKey } from '../attribution/attribute';
import type {
  Attribution,
  ClusterEvidence,
  KindedWorkload,
} from '../attribution/model';
import type { CrdSummary } from '../kinds/crds';
import { pathOf } from '../text';
import { packagesOf, releasesOf } from './packages';
import { webhooksOf, type WebhookContext } from './webhooks';

/** @public */
export interface AttributedCrd extends Attribution {
  crd: CrdSummary;
}

const WORST_FIRST: Health[] = [
  'degraded',
  'progressing',
  'paused',
  'unknown',
  'healthy',
];

/** Those that exist, the one that reconciles the most CRDs first. */
function managersOf(offers: AttributedCrd[], evidence: ClusterEvidence) {
  const refs = offers.flatMap(it => it.managers);
  const mentions = Map.groupBy(refs, managerKey);
  const names = new Set(refs.map(it => it.name));
  const count = (it: KindedWorkload) =>
    mentions.get(managerKey(it))?.length ?? 0;
  return evidence.workloads
    .filter(it => names.has(it.name) && count(it) > 0)
    .sort((a, b) => count(b) - count(a) || a.name.length - b.name.length);
}

/**
 * How the operator of some CRDs is installed in their cluster.
 *
 * @public
 */
export function installedPackages(
  offers: AttributedCrd[],
  evidence: ClusterEvidence,
): OperatorPackage[] {
  const { id } = offers[0].operator;
  return packagesOf(id, managersOf(offers, evidence), evidence);
}

/**
 * All that the mirror shows of the operator of some CRDs. Leaders are left unknown.
 *
 * @public
 */
export function installPartsOf(
  offers: AttributedCrd[],
  context: WebhookContext,
): Pick<OperatorInstall, 'packages' | 'requires' | 'managers' | 'webhooks'> {
  const { evidence, knows } = context;
  const [csv] = releasesOf(offers[0].operator.id, evidence);
  const named = offers.flatMap(it => it.managers);
  const { webhooks, servers } = webhooksOf(
    { crds: offers.map(it => it.crd), managers: named, csv },
    context,
  );
  const found = [...managersOf(offers, evidence), ...servers];
  const managers = distinctManagers([...named, ...servers]).map(
    (ref): OperatorManager => {
      const isIt = (it: typeof ref) => managerKey(it) === managerKey(ref);
      const workload = found.find(isIt);
      const missing = knows(ref.namespace)
        ? ({ health: 'degraded', message: 'It does not exist' } as const)
        : ({ health: 'unknown', message: 'It cannot be read now' } as const);
      const status = workload?.status;
      return {
        ...ref,
        found: workload !== undefined,
        ...(status
          ? { health: status.health ?? 'unknown', message: status.message }
          : missing),
        replicas: status?.replicas,
        images: status?.images ?? [],
        metricsPort: workload?.runtime?.metricsPort,
        leader: { state: 'unknown' },
        reconciles: offers
          .filter(it => it.managers.some(isIt))
          .map(it => it.crd.name),
      };
    },
  );
  return {
    packages: installedPackages(offers, evidence),
    requires: sortedSet(csv?.required ?? []),
    managers,
    webhooks,
  };
}

type Parts = Omit<OperatorInstall, 'health' | 'findings'>;
type Finding = [Health, string];

const sentence = (subject: string, cause: string | undefined) =>
  cause ? `${subject}: ${cause.replace(/\.$/, '')}.` : `${subject}.`;

function* findingsOf(install: Parts): Iterable<Finding> {
  for (const it of install.packages) {
    if (it.health && it.health !== 'healthy')
      yield [it.health, sentence(`${it.name} is ${it.phase}`, it.message)];
    if (it.pendingUpgrade?.failed)
      yield ['degraded', `The upgrade of ${it.name} has failed.`];
  }
  for (const it of install.managers) {
    const name = `${it.kind} ${pathOf(it)}`;
    if (it.health !== 'healthy')
      yield [it.health, sentence(`${name} is ${it.health}`, it.message)];
    else if (it.replicas?.desired === 0)
      yield ['paused', `${name} is scaled to zero.`];
    if (it.leader.state === 'stale')
      yield ['degraded', `The leader lease of ${name} has run out.`];
  }
  for (const it of install.webhooks) {
    const name = `the ${it.type} webhook ${it.name}`;
    if (it.served === 'no')
      yield ['degraded', `Nothing serves ${name}. ${it.servedDetail}`];
    if (it.ca.state === 'expired')
      yield ['degraded', `The certificate authority of ${name} has expired.`];
  }
  for (const { name, fault } of install.apis) {
    if (fault) yield ['degraded', sentence(`${name} is at fault`, fault)];
  }
  if (install.packages[0].method === 'unknown')
    yield ['unknown', 'Only its CRDs were found, and nothing that runs it.'];
}

/**
 * Sums up an install's parts.
 *
 * @public
 */
export function verdictOf(
  install: Parts,
): Pick<OperatorInstall, 'health' | 'findings'> {
  if (install.stale) {
    const subject = 'What is shown is the last that was known';
    return {
      health: 'unknown',
      findings: [sentence(subject, install.stale.reason)],
    };
  }
  const findings = [...findingsOf(install)].sort(
    ([a], [b]) => WORST_FIRST.indexOf(a) - WORST_FIRST.indexOf(b),
  );
  return {
    health: findings[0]?.[0] ?? 'healthy',
    findings: findings.map(([, text]) => text),
  };
}
