import type { OperatorPackage } from '@capstan-gitops/backstage-plugin-capstan-common';
import { pathOf } from '../../kubernetes';
import type { ClusterEvidence } from '../attribution/model';
import { InstalledPackages, type InstalledPackage } from './InstalledPackages';
import type { PackageStatus } from './model';

/** Whether a working release stays active while another is asked for. */
function isAwaitingUpgrade({ object, active }: InstalledPackage): boolean {
  return (
    active?.status.health === 'healthy' &&
    active.release.source !== object.wanted.source
  );
}

/** The state of the release that is meant to serve now. A package repeats little of its revision's error, and late. */
function servingStatus(installed: InstalledPackage): PackageStatus {
  const { object, active } = installed;
  if (!active) return object.status;
  if (isAwaitingUpgrade(installed)) return active.status;
  if (active.status.health !== 'degraded') {
    const message = object.status.message ?? active.status.message;
    return { ...object.status, message };
  }
  const message = active.status.message ?? object.status.message;
  return { ...active.status, message };
}

export function describePackage(installed: InstalledPackage): OperatorPackage {
  const { object, active, revisions } = installed;
  const { name, label, wanted, status } = object;
  const {
    health,
    phase = 'Pending',
    message,
    since,
  } = servingStatus(installed);
  const release = active?.release ?? object.unpacked;
  const needsApproval = revisions.some(
    it => !it.isActive && it.release.source === wanted.source,
  );
  const failed = !needsApproval && status.health === 'degraded';
  return {
    method: 'composition',
    label,
    kind: object.kind,
    name,
    source: (release ?? wanted).source,
    version: release?.version,
    wantedVersion:
      release?.source === wanted.source ? undefined : wanted.version,
    phase,
    health,
    message: health === 'healthy' ? undefined : message,
    since,
    pendingUpgrade: isAwaitingUpgrade(installed)
      ? {
          to: wanted.version,
          needsApproval,
          failed,
          message: failed ? status.message : undefined,
        }
      : undefined,
  };
}

/** Why a package does not serve. Nothing if it does, though its revision fails, or is still starting. */
export function packageFault(
  installed: InstalledPackage,
  evidence: ClusterEvidence,
): PackageStatus | undefined {
  const status = servingStatus(installed);
  const own = status.health === 'degraded' ? status : undefined;
  const packages = InstalledPackages.in(evidence);
  if (own && packages.isRunning(installed)) return undefined;
  const [ref] = packages.managersOf(installed);
  if (own?.message || !ref) return own;
  const [manager] = evidence.workloads({
    namespace: ref.namespace,
    where: name => name === ref.name,
  });
  const { health, message, replicas } = manager?.status ?? {};
  const subject = `Its ${ref.kind} ${pathOf(ref)}`;
  if (replicas?.desired === 0)
    return { health: 'degraded', message: `${subject} is scaled to zero` };
  return health === 'degraded' && !replicas?.ready
    ? {
        health,
        message: [`${subject} fails`, message].filter(Boolean).join(': '),
      }
    : own;
}
