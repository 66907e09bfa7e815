import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { ClusterEvidence, Workload } from '@capstan-gitops/core';
import type { MirroredKind } from '../mirror/types';

type Kinds = ReadonlyMap<string, MirroredKind<Workload>>;

export function workloadSources(kinds: Kinds, cluster: string): SourceState[] {
  return [...kinds.values()]
    .flatMap(kind => kind.sources())
    .filter(it => it.cluster === cluster && it.state !== 'not-installed');
}

function accountsInUse(kinds: Kinds, cluster: string): Set<string> {
  return new Set(
    [...kinds.values()]
      .flatMap(kind => [...kind.entries()])
      .filter(it => it.cluster === cluster)
      .map(
        ({ object: { namespace, runtime } }) =>
          `${namespace}/${runtime?.serviceAccount ?? 'default'}`,
      ),
  );
}

/** A ServiceAccount counts as unused only where all workloads have been listed. */
export function unusedAccounts(
  kinds: Kinds,
  cluster: string,
): ClusterEvidence['isUnused'] {
  const sources = workloadSources(kinds, cluster);
  let used: Set<string> | undefined;
  return account => {
    used ??= accountsInUse(kinds, cluster);
    if (used.has(account)) return false;
    const [namespace] = account.split('/');
    const own = sources.filter(it => (it.namespace ?? namespace) === namespace);
    return own.length > 0 && own.every(it => it.listed);
  };
}
