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
import type { ClusterExtension, ServiceVersion } from '../kinds/packages';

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
  const { state, fault } = subscription?.status ?? {};
  const to = [subscription?.target, newest.name].find(
    name => name && name !== running.name && name !== running.replaces,
  );
  const hasBegun = releases.some(csv => csv.name === to);
  const { phase, message } = running.status;
  return {
    method: 'olm',
    name: running.name,
    namespace: running.namespace,
    version: running.version,
    phase: phase ?? 'Unknown',
    health: PHASES.get(phase) ?? 'unknown',
    message: (phase === 'Succeeded' ? fault : message) ?? fault ?? message,
    channel: subscription?.channel,
    pendingUpgrade:
      to || state?.startsWith('Upgrade')
        ? {
            to,
            needsApproval: Boolean(subscription?.isManual) && !hasBegun,
            failed:
              state === 'UpgradeFailed' ||
              (newest !== running && newest.status.phase === 'Failed'),
          }
        : undefined,
  };
}

function extensionPackage(extension: ClusterExtension): OperatorPackage {
  const { version, isInstalled, progress, message } = extension.status;
  const isSettled = (progress ?? 'Succeeded') === 'Succeeded';
  const isStuck = progress === 'Blocked' || progress === 'Retrying';
  const unfinished = isStuck ? 'degraded' : 'progressing';
  return {
    method: 'olm-v1',
    name: extension.name,
    namespace: extension.installNamespace,
    version,
    phase: isInstalled ? 'Installed' : (progress ?? 'Pending'),
    health: isInstalled ? 'healthy' : unfinished,
    message,
    channel: extension.channel,
    pendingUpgrade:
      isInstalled && !isSettled
        ? { needsApproval: false, failed: isStuck }
        : undefined,
  };
}

function versionOf({ declaration, status }: KindedWorkload) {
  const image = status.images.find(it => !it.includes('rbac-proxy'));
  const tag = /:(\w[\w.-]{0,127})$/.exec(image?.split('@')[0] ?? '')?.[1];
  // A tag such as `latest` names no release. The label may lag an image that was set by hand.
  const version = /^v?\d+\.\d/.test(tag ?? '')
    ? tag
    : declaration.labels['app.kubernetes.io/version'] || tag;
  return version?.replace(/^v(?=\d)/, '');
}

/**
 * How an operator is installed in a cluster.
 *
 * @param managers - Those that reconcile its CRDs, the main one first.
 * @public
 */
export function packagesOf(
  id: string,
  managers: KindedWorkload[],
  evidence: ClusterEvidence,
): OperatorPackage[] {
  const byNamespace = Map.groupBy(releasesOf(id, evidence), it => it.namespace);
  const packages = [
    ...[...byNamespace.values()].map(it => olmPackage(it, evidence)),
    ...evidence.extensions
      .filter(it => packageIdentity(it.packageName).id === id)
      .map(extensionPackage),
  ];
  if (packages.length > 0) return packages;
  const [main] = managers;
  if (!main) return [{ method: 'unknown' }];
  return [
    {
      method: 'plain',
      name: main.runtime?.helmRelease?.split('/')[1],
      namespace: main.namespace,
      version: versionOf(main),
    },
  ];
}
