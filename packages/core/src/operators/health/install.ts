import type {
  OperatorInstall,
  OperatorManager,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { sortedSet } from '../../collections';
import {
  distinctManagers,
  extensionLabels,
  managerKey,
  managersOf,
} from '../attribution/attribute';
import type {
  ClusterEvidence,
  KindedWorkload,
  ManagerRef,
} from '../attribution/model';
import { InstalledPackages } from '../compositionPackages/InstalledPackages';
import type { InstallContext, InstalledOperator } from './installed';
import { extensionsOf, packagesOf, releasesOf } from './packages';
import { servingRevisions } from './serving';
import { webhooksOf } from './webhooks';

export type InstallParts = Pick<
  OperatorInstall,
  'packages' | 'requires' | 'managers' | 'webhooks'
>;

/** Lists a manager once for each CRD that it reconciles. Without CRDs, lists the package's managers. */
function namedManagers(
  { operator: { id }, offers }: InstalledOperator,
  evidence: ClusterEvidence,
): ManagerRef[] {
  if (offers.length > 0) return offers.flatMap(it => it.managers);
  const packages = InstalledPackages.in(evidence);
  return [
    ...packages.withId(id).flatMap(it => packages.managersOf(it)),
    ...releasesOf(id, evidence).flatMap(managersOf),
    ...extensionsOf(id, evidence).flatMap(
      ({ name, installNamespace: namespace }) =>
        namespace
          ? evidence.workloads({ namespace, labels: extensionLabels(name) })
          : [],
    ),
  ];
}

/** The managers that exist, the one that reconciles the most CRDs first. */
function existing(refs: ManagerRef[], evidence: ClusterEvidence) {
  const mentions = Map.groupBy(refs, managerKey);
  const count = (it: KindedWorkload) =>
    mentions.get(managerKey(it))?.length ?? 0;
  return sortedSet(refs.map(it => it.namespace))
    .flatMap(namespace => evidence.workloads({ namespace }))
    .filter(it => count(it) > 0)
    .sort((a, b) => count(b) - count(a) || a.name.length - b.name.length);
}

function healthOf(
  workload: KindedWorkload | undefined,
  isKnown: boolean,
): Pick<OperatorManager, 'health' | 'message'> {
  if (!isKnown) return { health: 'unknown', message: 'It cannot be read now' };
  if (!workload) return { health: 'degraded', message: 'It does not exist' };
  const { health = 'unknown', message } = workload.status;
  return { health, message };
}

/** All that the mirror shows of an operator in one cluster. Leaders are left unknown. */
export function installPartsOf(
  installed: InstalledOperator,
  context: InstallContext,
): InstallParts {
  const { operator, offers } = installed;
  const { evidence, knows } = context;
  const [csv] = releasesOf(operator.id, evidence);
  // A primary's target is scaled to zero between releases.
  const running = (ref: ManagerRef): ManagerRef => ({
    ...ref,
    name: evidence.primaryOf?.(ref) ?? ref.name,
  });
  const named = namedManagers(installed, evidence).map(running);
  const { webhooks, servers } = webhooksOf(
    { id: operator.id, crds: offers.map(it => it.crd), managers: named, csv },
    context,
  );
  const reconcilers = existing(named, evidence);
  const managers = distinctManagers([...named, ...servers]).map(
    (ref): OperatorManager => {
      const isIt = (it: ManagerRef) => managerKey(it) === managerKey(ref);
      const workload = [...reconcilers, ...servers].find(isIt);
      const serving = workload && servingRevisions(workload, context);
      const images = [...new Set(serving?.flat())];
      const wanted = workload?.status.images ?? [];
      return {
        ...ref,
        found: workload !== undefined,
        ...healthOf(workload, knows(ref.namespace)),
        replicas: workload?.status.replicas,
        images,
        wantedImages: wanted.filter(it => !images.includes(it)),
        metricsPort: workload?.runtime?.metricsPort,
        leader: { state: 'unknown' },
        reconciles: offers
          .filter(it => it.managers.map(running).some(isIt))
          .map(it => it.crd.name),
      };
    },
  );
  return {
    packages: packagesOf(operator.id, reconcilers, context),
    requires: sortedSet(csv?.required ?? []),
    managers,
    webhooks,
  };
}

/**
 * Whole sentences that say why a manager seems to be missing.
 *
 * @param runsIn - A cluster that has the manager which this one should have too.
 */
export function missingManagers(
  { offers }: InstalledOperator,
  { managers, packages }: InstallParts,
  { knows, runsIn }: Pick<InstallContext, 'knows'> & { runsIn?: string },
): string[] {
  const accounts = sortedSet(offers.flatMap(it => it.unusedAccount ?? []))
    .filter(account => knows(account.split('/')[0]))
    .map(it => `A manager is gone: nothing runs as the ServiceAccount ${it}.`);
  if (accounts.length > 0 || managers.length > 0) return accounts;
  const [{ method, name, namespace = '', phase }] = packages;
  if (method === 'olm-v1' && phase === 'Installed' && knows(namespace))
    return [`${name} is Installed, but has no manager in ${namespace}.`];
  return method === 'unknown' && runsIn
    ? [`Its CRDs are here, but not the manager that it has in ${runsIn}.`]
    : [];
}
