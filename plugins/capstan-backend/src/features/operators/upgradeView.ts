import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import {
  isCurrent,
  type OperatorUpgrade,
  type UpgradesResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  affectedBy,
  byKeys,
  InstalledPackages,
  kindId,
  releaseVersions,
  sortedSet,
  upgradeConcerns,
  type InstanceUsage,
} from '@capstan-gitops/core';
import { usageGaps } from './gaps';
import {
  identityAmong,
  locateOperators,
  ownershipOf,
  readInstall,
  type OperatorInCluster,
} from './installs';
import type { OperatorServices } from './services';
import type { Usage } from './Usage';

function knowsUsage(
  { infrastructure }: OperatorServices,
  { cluster, offers, operator }: OperatorInCluster,
): boolean {
  const defined = infrastructure.instanceKinds(cluster.name);
  const sourcesOf = (crd: string) => [
    ...cluster.instanceSources(crd),
    ...defined
      .filter(it => kindId(it.defined) === crd)
      .flatMap(it => it.mirrored.sources()),
  ];
  const packages = InstalledPackages.in(cluster.evidence());
  // Any instance may rely on a package.
  const knowsReliance =
    packages.withId(operator.id).length === 0 ||
    (infrastructure.knowsInstanceKinds(cluster.name) &&
      cluster.sources('packages').every(isCurrent) &&
      defined.every(it => it.mirrored.sources().every(isCurrent)));
  return (
    knowsReliance &&
    offers.every(({ crd }) => {
      const sources = sourcesOf(crd.name);
      return sources.length > 0 && sources.every(isCurrent);
    })
  );
}

const urgencyOf = ({ concerns }: OperatorUpgrade) =>
  Math.sign(concerns.length) + Number(concerns.some(it => it.isFault));

/** Answers the upgrade view. */
export async function upgradeView(
  services: OperatorServices & { usage: Usage },
  credentials: BackstageCredentials,
  only: string | undefined,
): Promise<UpgradesResponse> {
  const { config, names, mirror, operators, subscriptions, usage } = services;
  subscriptions.subscribe('operators');
  const counted = await usage.count(credentials);
  const clusters = operators.clusters();
  const located = [...locateOperators(services)].filter(
    ([id]) => (only ?? id) === id,
  );
  const ownerships = located.map(([id, all]) => ownershipOf(services, id, all));
  const scope = await services.visibility.scopeOver(credentials, ownerships);
  const items = await Promise.all(
    located.map(([, all], at) =>
      describeUpgrade(services, all, counted, !scope.sees(ownerships[at])),
    ),
  );
  return {
    clusters: clusters.map(({ name }) => ({
      name,
      environment: config.workloads.clusterEnvironments.get(name),
    })),
    items: items.sort(byKeys(it => [-urgencyOf(it), it.title.toLowerCase()])),
    sources: clusters.flatMap(it => it.sources('crds')),
    gaps: clusters.flatMap(it => usageGaps(it, config)),
    errors: [...mirror.supplierErrors(), ...names.choice().notices],
  };
}

async function describeUpgrade(
  services: OperatorServices,
  everywhere: OperatorInCluster[],
  counted: InstanceUsage,
  restricted: boolean,
): Promise<OperatorUpgrade> {
  const { names, operators } = services;
  const offered = new Map(
    everywhere.map(({ cluster, offers }) => [
      cluster.name,
      new Set(offers.map(it => it.crd.name)),
    ]),
  );
  const { notReadyIn, ...affected } = affectedBy(
    offered,
    counted,
    everywhere[0].operator.id,
  );
  const subjects = await Promise.all(
    (restricted ? [] : everywhere).map(async here => {
      const install = await readInstall(services, here, everywhere, false);
      return {
        ...install,
        crds: here.offers.map(it => it.crd),
        isCurrent: !install.stale,
        notReady: install.stale ? 0 : notReadyIn(install.cluster),
      };
    }),
  );
  return {
    ...names.nameOf(identityAmong(everywhere)),
    restricted,
    installs: subjects.map(({ cluster, packages, health, stale }) => ({
      cluster,
      method: packages[0].method,
      label: packages[0].label,
      versions: releaseVersions(packages),
      wantedVersions: sortedSet(packages.flatMap(it => it.wantedVersion ?? [])),
      health,
      stale,
    })),
    crds: new Set([...offered.values()].flatMap(it => [...it])).size,
    concerns: upgradeConcerns(subjects),
    ...affected,
    unattached: restricted ? [] : affected.unattached,
    teams: sortedSet(affected.components.flatMap(it => it.owner ?? [])),
    // A cluster that has never been read may have the operator too.
    usageKnown:
      operators.clusters().every(it => it.sources('crds').every(isCurrent)) &&
      everywhere.every(
        it =>
          knowsUsage(services, it) &&
          operators.linkSources(it.cluster.name).every(isCurrent),
      ),
  };
}
