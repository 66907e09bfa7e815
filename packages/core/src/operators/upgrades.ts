import type {
  OperatorInstall,
  OperatorPackage,
  UpgradeConcern,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { sortedSet } from '../collections';
import { describeUpgrade } from './health/packages';
import { newestFirst, type CrdSummary } from './kinds/crds';
import { joinWords, sentence } from './text';

const MAX_CONCERNS_OF_TYPE = 20;

/** One operator in one cluster. */
export interface UpgradeSubject extends Pick<
  OperatorInstall,
  'cluster' | 'packages' | 'health' | 'findings'
> {
  /** How many instances of its CRDs are not ready. */
  notReady: number;
  crds: CrdSummary[];
  /** Whether its list of CRDs is current, so that an absence means something. */
  isCurrent: boolean;
}

export function releaseVersions(packages: OperatorPackage[]): string[] {
  return sortedSet(packages.flatMap(({ version }) => version ?? []));
}

/** The clusters that have each value. */
function clustersBy<T extends { cluster: string }>(
  items: T[],
  valuesOf: (item: T) => string[],
) {
  const clusters = new Map<string, string[]>();
  for (const item of items)
    for (const value of new Set(valuesOf(item)))
      clusters.set(value, [...(clusters.get(value) ?? []), item.cluster]);
  return [...clusters];
}

/** Says which clusters have which value, if they differ. */
function drift<T extends { cluster: string }>(
  subject: string,
  items: T[],
  valuesOf: (item: T) => string[],
) {
  const places = clustersBy(items, valuesOf).map(
    ([value, clusters]) => `${value} in ${joinWords(clusters)}`,
  );
  if (places.length < 2) return undefined;
  return {
    message: `${subject}: ${places.join('; ')}.`,
    clusters: items.filter(it => valuesOf(it).length > 0).map(it => it.cluster),
  };
}

/** Marks a release that is wanted but not running, so that it differs from a running one. */
function releaseOf({ version, wantedVersion }: OperatorPackage) {
  return version ?? (wantedVersion ? `${wantedVersion} (only wanted)` : []);
}

function* packageConcerns(
  subjects: UpgradeSubject[],
): Iterable<UpgradeConcern> {
  const found = drift('Releases differ', subjects, it =>
    sortedSet(it.packages.flatMap(releaseOf)),
  );
  if (found) yield { type: 'version-drift', ...found };
  for (const { cluster, packages } of subjects) {
    const clusters = [cluster];
    for (const it of packages) {
      const { name, pendingUpgrade, upgradeObstacle, deprecation } = it;
      if (pendingUpgrade) {
        const isFault = pendingUpgrade.failed || undefined;
        const message = describeUpgrade(it);
        yield { type: 'pending-upgrade', message, clusters, isFault };
      }
      if (upgradeObstacle) {
        const message = sentence(`${name} cannot be upgraded`, upgradeObstacle);
        yield { type: 'upgrade-blocked', message, clusters };
      }
      if (deprecation) {
        const message = sentence(`${name} is deprecated`, deprecation);
        yield { type: 'deprecated-release', message, clusters };
      }
    }
  }
}

function* healthConcerns(subject: UpgradeSubject): Iterable<UpgradeConcern> {
  const { cluster, packages, health, findings, notReady } = subject;
  const fault = { clusters: [cluster], isFault: true };
  // A failed upgrade is a concern of its own.
  const upgrades = packages.map(describeUpgrade);
  const [message] = findings;
  if (health === 'degraded' && !upgrades.includes(message))
    yield { type: 'degraded', message, ...fault };
  if (notReady > 0) {
    const many = notReady === 1 ? '1 instance is' : `${notReady} instances are`;
    const text = `${many} not ready.`;
    yield { type: 'instances-not-ready', message: text, ...fault };
  }
}

function deprecatedVersions({ kind, versions }: CrdSummary): string[] {
  return versions
    .filter(it => it.served && it.deprecated)
    .map(it =>
      `${kind} ${it.name} is deprecated but still served. ${it.deprecationWarning ?? ''}`.trim(),
    );
}

function oldStorage({ kind, versions, storedVersions }: CrdSummary): string[] {
  const storage = versions.find(it => it.storage)?.name;
  const old = storedVersions.filter(it => it !== storage);
  const message = `${kind} is now saved as ${storage}, but instances may remain in ${joinWords(old)}. Rewrite them, then trim status.storedVersions.`;
  return old.length > 0 ? [message] : [];
}

const CRD_CHECKS = [
  ['deprecated-served', deprecatedVersions],
  ['unmigrated-storage', oldStorage],
] as const;

function* crdConcerns(
  name: string,
  copies: { cluster: string; crd?: CrdSummary }[],
): Iterable<UpgradeConcern> {
  const { kind } = copies.find(it => it.crd)!.crd!;
  const found = drift(`The served versions of ${kind} differ`, copies, it => {
    const served = newestFirst(it.crd?.versions ?? []).filter(v => v.served);
    return [joinWords(served.map(v => v.name)) || 'none'];
  });
  if (found) yield { type: 'api-drift', crd: name, ...found };

  for (const [type, describe] of CRD_CHECKS) {
    const messages = clustersBy(copies, it => (it.crd ? describe(it.crd) : []));
    for (const [message, clusters] of messages)
      yield { type, message, clusters, crd: name };
  }
}

/** Two releases of a cloud provider can differ in hundreds of CRDs. */
function firstOfEachType(concerns: UpgradeConcern[]): UpgradeConcern[] {
  const rests = [...Map.groupBy(concerns, it => it.type).values()]
    .map(same => same.slice(MAX_CONCERNS_OF_TYPE))
    .filter(rest => rest.length > 1);
  const leftOut = new Set(rests.flat());
  return [
    ...concerns.filter(it => !leftOut.has(it)),
    ...rests.map(rest => ({
      type: rest[0].type,
      message: `There are ${rest.length} more like these.`,
      clusters: sortedSet(rest.flatMap(it => it.clusters)),
    })),
  ];
}

/** What to settle before an operator is upgraded, given each cluster that has it. */
export function upgradeConcerns(subjects: UpgradeSubject[]): UpgradeConcern[] {
  const indexed = subjects.map(subject => ({
    ...subject,
    byName: new Map(subject.crds.map(crd => [crd.name, crd])),
  }));
  const names = sortedSet(indexed.flatMap(it => [...it.byName.keys()]));
  const copiesOf = (name: string) =>
    indexed
      .filter(it => it.isCurrent || it.byName.has(name))
      .map(({ cluster, byName }) => ({ cluster, crd: byName.get(name) }));
  return [
    ...subjects.flatMap(subject => [...healthConcerns(subject)]),
    ...packageConcerns(subjects),
    ...firstOfEachType(
      names.flatMap(name => [...crdConcerns(name, copiesOf(name))]),
    ),
  ].sort((a, b) => Number(b.isFault ?? false) - Number(a.isFault ?? false));
}
