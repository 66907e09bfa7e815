import type {
  Health,
  OperatorInstall,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { pathOf } from '../../kubernetes';
import { sentence } from '../text';
import { describeUpgrade } from './packages';

export const WORST_FIRST: Health[] = [
  'degraded',
  'progressing',
  'paused',
  'unknown',
  'healthy',
];

type Parts = Omit<OperatorInstall, 'health' | 'findings'>;
type Finding = [Health, string];

function* managerFindings({ managers }: Parts): Iterable<Finding> {
  for (const it of managers) {
    const name = `${it.kind} ${pathOf(it)}`;
    // Kubernetes calls that healthy, but it reconciles nothing.
    if (it.replicas?.desired === 0 && it.health !== 'unknown')
      yield ['degraded', `${name} is scaled to zero.`];
    else if (it.health !== 'healthy')
      yield [it.health, sentence(`${name} is ${it.health}`, it.message)];
    if (it.leader.state === 'stale')
      yield ['degraded', `The leader lease of ${name} has run out.`];
  }
}

function* webhookFindings({ webhooks }: Parts): Iterable<Finding> {
  for (const it of webhooks) {
    const name = `the ${it.type} webhook ${it.name}`;
    if (it.served === 'no')
      yield ['degraded', `Nothing serves ${name}. ${it.servedDetail}`];
    if (it.ca.state === 'expired')
      yield ['degraded', `The certificate authority of ${name} has expired.`];
    // No public authority signs for a Service's name.
    if (it.ca.state === 'absent' && it.target.includes('/'))
      yield ['unknown', `No certificate authority is set for ${name}.`];
  }
}

function* findingsOf(install: Parts): Iterable<Finding> {
  for (const it of install.packages) {
    // A composition tool's phases, such as UnpackingPackage, make no sentence.
    const subject = it.label
      ? `The ${it.label} ${it.name} is ${it.health}`
      : `${it.name} is ${it.phase}`;
    const cause = it.message ?? (it.label && it.phase);
    if (it.health && it.health !== 'healthy')
      yield [it.health, sentence(subject, cause)];
    if (it.pendingUpgrade?.failed) yield ['degraded', describeUpgrade(it)];
  }
  yield* managerFindings(install);
  yield* webhookFindings(install);
  for (const { name, fault } of install.apis) {
    if (fault) yield ['degraded', sentence(`${name} is at fault`, fault)];
  }
  // What could not be read was last seen some time ago, if at all.
  for (const { state, topic, reason } of install.gaps) {
    if (state === 'stale' && (topic === 'packages' || topic === 'webhooks'))
      yield ['unknown', reason];
  }
}

/**
 * Sums up an install's parts.
 *
 * @param missing - From `missingManagers`.
 */
export function verdictOf(
  install: Parts,
  missing: string[],
): Pick<OperatorInstall, 'health' | 'findings'> {
  if (install.stale) {
    const subject = 'What is shown is the last that was known';
    return {
      health: 'unknown',
      findings: [sentence(subject, install.stale.reason)],
    };
  }
  const findings = [
    ...missing.map((text): Finding => ['degraded', text]),
    ...findingsOf(install),
  ];
  // A composition tool judges what runs its packages, and some need nothing.
  const isJudged =
    install.managers.length > 0 || install.packages[0].method === 'composition';
  if (!isJudged && findings.length === 0) {
    const found =
      install.packages[0].method === 'unknown' ? 'CRDs were' : 'package was';
    const text = `Only its ${found} found, and nothing that runs it.`;
    findings.push(['unknown', text]);
  }
  findings.sort(([a], [b]) => WORST_FIRST.indexOf(a) - WORST_FIRST.indexOf(b));
  return {
    health: findings[0]?.[0] ?? 'healthy',
    findings: findings.map(([, text]) => text),
  };
}
