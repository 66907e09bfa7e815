import type {
  Health,
  OperatorPackage,
  UpgradeConcern,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { sortedSet } from '../collections';
import { describeUpgrade } from './health/packages';
import { newestFirst, type CrdSummary } from './kinds/crds';
import { joinWords, sentence } from './text';

/** One operator in one cluster. */
export interface UpgradeSubject {
  cluster: string;
  packages: OperatorPackage[];
  health: Health;
  /** Whole sentences, the gravest first. */
  findings: string[];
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
function clustersBy(pairs: [value: string, cluster: string][]) {
  return [...Map.groupBy(pairs, ([value]) => value)].map(([value, same]) => ({
    value,
    clusters: [...new Set(same.map(([, cluster]) => cluster))],
  }));
}

function drift(
  subject: string,
  pairs: [value: string, cluster: string][],
): Pick<UpgradeConcern, 'message' | 'clusters'>[] {
  const variants = clustersBy(pairs);
  if (variants.length < 2) return [];
  const places = variants.map(it => `${it.value} in ${joinWords(it.clusters)}`);
  return [
    {
      message: `${subject}: ${places.join('; ')}.`,
      clusters: [...new Set(pairs.map(([, cluster]) => cluster))],
    },
  ];
}

/** Marks a release that is wanted but not running, so that it differs from a running one. */
function releaseOf({ version, wantedVersion }: OperatorPackage) {
  return version ?? (wantedVersion ? `${wantedVersion} (only wanted)` : []);
}

function* packageConcerns(
  subjects: UpgradeSubject[],
): Iterable<UpgradeConcern> {
  const releases = subjects.flatMap(({ cluster, packages }) =>
    sortedSet(packages.flatMap(releaseOf)).map((it): [string, string] => [
      it,
      cluster,
    ]),
  );
  for (const found of drift('Releases differ', releases))
    yield { type: 'version-drift', ...found };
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
    yield {
      type: 'instances-not-ready',
      message: `${many} not ready.`,
      ...fault,
    };
  }
}

function* crdConcerns(
  name: string,
  copies: { cluster: string; crd?: CrdSummary }[],
): Iterable<UpgradeConcern> {
  const { kind } = copies.find(it => it.crd)!.crd!;
  const each = (describe: (crd: CrdSummary) => string[]) =>
    clustersBy(
      copies.flatMap(({ cluster, crd }) =>
        (crd ? describe(crd) : []).map((it): [string, string] => [it, cluster]),
      ),
    ).map(({ value, clusters }) => ({ message: value, clusters, crd: name }));

  const served = copies.map(({ cluster, crd }): [string, string] => {
    const versions = newestFirst(crd?.versions ?? []).filter(it => it.served);
    return [joinWords(versions.map(it => it.name)) || 'none', cluster];
  });
  for (const found of drift(`The served versions of ${kind} differ`, served))
    yield { type: 'api-drift', crd: name, ...found };

  for (const found of each(({ versions }) =>
    versions
      .filter(it => it.served && it.deprecated)
      .map(it =>
        `${kind} ${it.name} is deprecated but still served. ${it.deprecationWarning ?? ''}`.trim(),
      ),
  ))
    yield { type: 'deprecated-served', ...found };

  for (const found of each(({ versions, storedVersions }) => {
    const storage = versions.find(it => it.storage)?.name;
    const old = storedVersions.filter(it => it !== storage);
    return old.length > 0
      ? [
          `${kind} is now saved as ${storage}, but instances may remain in ${joinWords(old)}. Rewrite them, then trim status.storedVersions.`,
        ]
      : [];
  }))
    yield { type: 'unmigrated-storage', ...found };
}

/** What to settle before an operator is upgraded, given each cluster that has it. */
export function upgradeConcerns(subjects: UpgradeSubject[]): UpgradeConcern[] {
  const indexed = subjects.map(subject => ({
    ...subject,
    byName: new Map(subject.crds.map(crd => [crd.name, crd])),
  }));
  const names = sortedSet(indexed.flatMap(it => [...it.byName.keys()]));
  return [
    ...subjects.flatMap(subject => [...healthConcerns(subject)]),
    ...packageConcerns(subjects),
    ...names.flatMap(name => [
      ...crdConcerns(
        name,
        indexed
          .filter(it => it.isCurrent || it.byName.has(name))
          .map(({ cluster, byName }) => ({ cluster, crd: byName.get(name) })),
      ),
    ]),
  ].sort((a, b) => Number(b.isFault ?? false) - Number(a.isFault ?? false));
}
