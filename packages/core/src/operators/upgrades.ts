import type {
  OperatorPackage,
  UpgradeConcern,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { sortedSet } from '../collections';
import { newestFirst, type CrdSummary } from './kinds/crds';
import { joinWords } from './text';

/**
 * One operator in one cluster.
 *
 * @public
 */
export interface UpgradeSubject {
  cluster: string;
  packages: OperatorPackage[];
  crds: CrdSummary[];
  /** Whether its list of CRDs is current, so that an absence means something. */
  isCurrent: boolean;
}

/** @public */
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

function* packageConcerns(
  subjects: UpgradeSubject[],
): Iterable<UpgradeConcern> {
  const releases = subjects.flatMap(({ cluster, packages }) =>
    releaseVersions(packages).map((it): [string, string] => [it, cluster]),
  );
  for (const found of drift('Releases differ', releases))
    yield { type: 'version-drift', ...found };
  for (const { cluster, packages } of subjects) {
    for (const { name, pendingUpgrade } of packages) {
      if (!pendingUpgrade) continue;
      const { to, failed, needsApproval } = pendingUpgrade;
      const waiting = needsApproval ? 'waits for approval' : 'is pending';
      yield {
        type: 'pending-upgrade',
        message: `The upgrade of ${name}${to ? ` to ${to}` : ''} ${failed ? 'has failed' : waiting}.`,
        clusters: [cluster],
      };
    }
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

/**
 * What to settle before an operator is upgraded, given each cluster that has it.
 *
 * @public
 */
export function upgradeConcerns(subjects: UpgradeSubject[]): UpgradeConcern[] {
  const indexed = subjects.map(subject => ({
    ...subject,
    byName: new Map(subject.crds.map(crd => [crd.name, crd])),
  }));
  const names = sortedSet(indexed.flatMap(it => [...it.byName.keys()]));
  return [
    ...packageConcerns(subjects),
    ...names.flatMap(name => [
      ...crdConcerns(
        name,
        indexed
          .filter(it => it.isCurrent || it.byName.has(name))
          .map(({ cluster, byName }) => ({ cluster, crd: byName.get(name) })),
      ),
    ]),
  ];
}
