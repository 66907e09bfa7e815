import { X509Certificate } from 'node:crypto';
import {
  isCurrent,
  type Health,
  type OperatorInstall,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { OperatorCluster } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  configuredOwnerOf,
  installedOperators,
  installPartsOf,
  missingManagers,
  objectKey,
  TOPICS_BEHIND,
  verdictOf,
  type InstallContext,
  type InstalledOperator,
  type OperatorIdentity,
} from '@capstan-gitops/core';
import type { Ownership } from '../../ownership/Visibility';
import { readEvents, readLeaders } from './activity';
import { evidenceGaps } from './gaps';
import { crdStaleness } from './OperatorNames';
import type { OperatorServices } from './services';

/** One operator in one cluster. */
export interface OperatorInCluster extends InstalledOperator {
  cluster: OperatorCluster;
}

/** An OLM package's description is preferred. Otherwise the last cluster's is used, as in the catalog. */
export function identityAmong(all: OperatorInCluster[]): OperatorIdentity {
  const described = all.findLast(({ offers }) =>
    offers.some(it => it.evidence.type === 'olm'),
  );
  const offering = all.findLast(it => it.offers.length > 0);
  return (described ?? offering ?? all[all.length - 1]).operator;
}

/** An operator belongs to its entity or, without one, to the configured owner. */
export function ownershipOf(
  { config, names }: OperatorServices,
  id: string,
  everywhere: OperatorInCluster[],
): Ownership {
  const entityRef = names.recordedRefOf(id);
  if (entityRef) return { entityRef };
  const groups = everywhere.flatMap(it => it.offers).map(it => it.crd.group);
  const owner = configuredOwnerOf(groups, config.operators);
  const getsEntity = names.choice().operators.has(id);
  return getsEntity ? { owners: [owner] } : { maintainer: owner };
}

/** Each operator's installs, by its id, in the order of environments. */
export function locateOperators({
  operators,
}: OperatorServices): Map<string, OperatorInCluster[]> {
  const all = operators.clusters().flatMap(cluster => {
    const crds = cluster.crds().values();
    const found = installedOperators(crds, cluster.evidence());
    return Array.from(found.values(), it => ({ ...it, cluster }));
  });
  return Map.groupBy(all, it => it.operator.id);
}

/**
 * An install's health as the mirror shows it, without Leases or Events.
 *
 * @param everywhere - The same operator in all clusters.
 */
export function mirroredHealth(
  services: OperatorServices,
  here: OperatorInCluster,
  everywhere: OperatorInCluster[],
): Health {
  const { known, missing } = describe(services, here, everywhere);
  return verdictOf(known, missing).health;
}

/** An install's release and health, worked out in the same way for every page. */
export async function readInstall(
  services: OperatorServices,
  here: OperatorInCluster,
  everywhere: OperatorInCluster[],
  withEvents: boolean,
): Promise<OperatorInstall> {
  const { known, missing } = describe(services, here, everywhere);
  if (known.stale) return { ...known, ...verdictOf(known, missing) };
  const [leaders, events] = await Promise.all([
    readLeaders(services, known.cluster, known.managers),
    withEvents ? readEvents(services, known.cluster, known) : undefined,
  ]);
  const install = {
    ...known,
    managers: leaders.managers,
    events: events?.events,
    gaps: [...known.gaps, ...leaders.gaps, ...(events?.gaps ?? [])],
  };
  return { ...install, ...verdictOf(install, missing) };
}

function describe(
  services: OperatorServices,
  here: OperatorInCluster,
  everywhere: OperatorInCluster[],
) {
  const { config, names, subscriptions } = services;
  const { cluster, offers } = here;
  const context = contextOf(services, cluster);
  const parts = installPartsOf(here, context);
  subscriptions.subscribe('operators', {
    keys: parts.managers.map(it => objectKey({ ...it, cluster: cluster.name })),
  });
  const known = {
    cluster: cluster.name,
    environment: config.workloads.clusterEnvironments.get(cluster.name),
    apis: names.describe(cluster, offers),
    gaps: evidenceGaps(cluster, config),
    ...parts,
    stale: crdStaleness(cluster),
  };
  const runsIn =
    parts.managers.length === 0 && mayHaveInstances(here)
      ? everywhere.find(there => wouldShow(cluster, there))
      : undefined;
  const missing = missingManagers(here, parts, {
    knows: context.knows,
    runsIn: runsIn?.cluster.name,
  });
  return { known, missing };
}

const CERTIFICATE =
  /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

function validUntil(pem: string): number[] {
  try {
    return [Date.parse(new X509Certificate(pem).validTo)].filter(Boolean);
  } catch {
    return [];
  }
}

/** When the last certificate of a bundle expires. During a rotation it also holds the old one. */
function expiryOf(caBundle: string): string | undefined {
  const text = Buffer.from(caBundle, 'base64').toString();
  const times = (text.match(CERTIFICATE) ?? []).flatMap(validUntil);
  return times.length > 0
    ? new Date(Math.max(...times)).toISOString()
    : undefined;
}

function contextOf(
  { replicaSets }: OperatorServices,
  cluster: OperatorCluster,
): InstallContext {
  const sources = cluster.sources('managers');
  return {
    evidence: cluster.evidence(),
    knows(namespace) {
      const own = sources.filter(
        it => (it.namespace ?? namespace) === namespace,
      );
      return own.length > 0 && own.every(isCurrent);
    },
    replicaSetsOf: workload =>
      replicaSets?.mirrored.sourceOf(cluster.name, workload.namespace)
        ?.state === 'live'
        ? replicaSets.ownedBy(cluster.name, workload)
        : [],
    expiryOf,
    now: Date.now(),
  };
}

/** CRDs that nobody uses need no manager. */
function mayHaveInstances({ cluster, offers }: OperatorInCluster): boolean {
  return offers.some(({ crd }) => {
    const sources = cluster.instanceSources(crd.name);
    return (
      sources.length === 0 ||
      sources.some(it => it.objects > 0 || !isCurrent(it))
    );
  });
}

/** Whether the manager that another cluster has would be seen in this one. */
function wouldShow(
  cluster: OperatorCluster,
  { offers }: OperatorInCluster,
): boolean {
  return offers.some(
    ({ evidence, managers }) =>
      managers.length > 0 &&
      TOPICS_BEHIND[evidence.type]
        .flatMap(topic => cluster.sources(topic))
        .every(source => isCurrent(source) && !source.namespace),
  );
}
