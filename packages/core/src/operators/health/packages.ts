import type {
  Health,
  OperatorPackage,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { byNewestRelease } from '../attribution/attribute';
import {
  packageIdentity,
  serviceVersionIdentity,
  subscriptionOf,
} from '../attribution/identity';
import type { ClusterEvidence, KindedWorkload } from '../attribution/model';
import { describePackage } from '../compositionPackages/health';
import { InstalledPackages } from '../compositionPackages/InstalledPackages';
import type {
  ClusterExtension,
  ServiceVersion,
  Subscription,
} from '../kinds/packages';
import { sentence } from '../text';
import type { InstallContext } from './installed';
import { plainPackage } from './serving';

const PHASES = new Map<string | undefined, Health>([
  ['Succeeded', 'healthy'],
  ['Failed', 'degraded'],
  ...['Pending', 'InstallReady', 'Installing', 'Replacing', 'Deleting'].map(
    phase => [phase, 'progressing'] as const,
  ),
]);

/** An operator's ClusterServiceVersions, newest first. */
export function releasesOf(id: string, evidence: ClusterEvidence) {
  return evidence.serviceVersions
    .filter(csv => serviceVersionIdentity(csv, evidence).id === id)
    .sort(byNewestRelease);
}

/** Two releases share a namespace during an upgrade, and the older still runs. */
function olmPackage(
  releases: ServiceVersion[],
  { subscriptions }: ClusterEvidence,
): OperatorPackage {
  const [newest] = releases;
  const [subscription] = releases.flatMap(
    csv => subscriptionOf(csv, subscriptions) ?? [],
  );
  const running =
    releases.find(csv => csv.status.phase === 'Succeeded') ??
    releases.find(csv => csv.status.phase === 'Replacing') ??
    releases.find(csv => csv.name === subscription?.installed) ??
    newest;
  const { state, failure, obstacle, deprecation } = subscription?.status ?? {};
  const to = [subscription?.target, newest.name].find(
    name => name && name !== running.name && name !== running.replaces,
  );
  const hasBegun = releases.some(csv => csv.name === to);
  const { phase, message } = running.status;
  const hasFailed = newest !== running && newest.status.phase === 'Failed';
  return {
    method: 'olm',
    name: running.name,
    namespace: running.namespace,
    version: running.version,
    phase: phase ?? 'Unknown',
    health: PHASES.get(phase) ?? 'unknown',
    message: phase === 'Succeeded' ? undefined : (message ?? failure),
    channel: subscription?.channel,
    pendingUpgrade:
      to || failure || state?.startsWith('Upgrade')
        ? {
            to,
            needsApproval: Boolean(subscription?.isManual) && !hasBegun,
            failed: hasFailed || Boolean(failure) || state === 'UpgradeFailed',
            message: failure ?? (hasBegun ? newest.status.message : undefined),
          }
        : undefined,
    upgradeObstacle: obstacle,
    deprecation,
  };
}

/** A Subscription that has not installed a ClusterServiceVersion. */
function uninstalledPackage(subscription: Subscription): OperatorPackage {
  const { name, namespace, channel, installed, isManual, status } =
    subscription;
  const known = { method: 'olm', name, namespace, channel } as const;
  const fault = status.failure ?? status.obstacle;
  if (fault)
    return { ...known, phase: 'Failed', health: 'degraded', message: fault };
  if (installed) {
    const message = `The ClusterServiceVersion ${installed} was not found`;
    return { ...known, phase: 'Unknown', health: 'unknown', message };
  }
  const waits = isManual && status.state === 'UpgradePending';
  const message = waits ? 'Its install waits for approval' : undefined;
  return { ...known, phase: 'Pending', health: 'progressing', message };
}

function extensionPackage(extension: ClusterExtension): OperatorPackage {
  const { version, isInstalled, progress, message, unavailable, deprecation } =
    extension.status;
  const failed = progress === 'failed';
  const known = {
    method: 'olm-v1',
    name: extension.name,
    namespace: extension.installNamespace,
    version,
    channel: extension.channel,
    deprecation,
  } as const;
  if (!isInstalled) {
    return failed
      ? { ...known, phase: 'Failed', health: 'degraded', message }
      : { ...known, phase: 'Pending', health: 'progressing', message };
  }
  return {
    ...known,
    phase: unavailable ? 'Unavailable' : 'Installed',
    health: unavailable ? 'degraded' : 'healthy',
    message: unavailable,
    pendingUpgrade:
      progress === 'done'
        ? undefined
        : {
            needsApproval: false,
            failed,
            message: failed ? message : undefined,
          },
  };
}

/** A whole sentence about a package's `pendingUpgrade`. */
export function describeUpgrade({ name, pendingUpgrade }: OperatorPackage) {
  const { to, failed, needsApproval, message } = pendingUpgrade ?? {};
  const waiting = needsApproval ? 'waits for approval' : 'is pending';
  const subject = `The upgrade${name ? ` of ${name}` : ''}${to ? ` to ${to}` : ''}`;
  return sentence(`${subject} ${failed ? 'has failed' : waiting}`, message);
}

export const extensionsOf = (id: string, evidence: ClusterEvidence) =>
  evidence.extensions.filter(it => packageIdentity(it.packageName).id === id);

/**
 * How an operator is installed in a cluster.
 *
 * @param managers - Those that reconcile its CRDs, the main one first.
 */
export function packagesOf(
  id: string,
  managers: KindedWorkload[],
  context: InstallContext,
): OperatorPackage[] {
  const { evidence } = context;
  const byNamespace = Map.groupBy(releasesOf(id, evidence), it => it.namespace);
  const packages = [
    ...[...byNamespace.values()].map(it => olmPackage(it, evidence)),
    ...evidence.subscriptions
      .filter(it => packageIdentity(it.packageName).id === id)
      .filter(it => !byNamespace.has(it.namespace))
      .map(uninstalledPackage),
    ...extensionsOf(id, evidence).map(extensionPackage),
    ...InstalledPackages.in(evidence).withId(id).map(describePackage),
  ];
  if (packages.length > 0) return packages;
  const [main] = managers;
  return [main ? plainPackage(main, context) : { method: 'unknown' }];
}
