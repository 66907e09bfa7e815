import type { IndexedWorkload, Requirement } from '@capstan-gitops/core';

/** Gives at least the workloads that match a selector. */
export type Candidates = (selector: Requirement[]) => Iterable<IndexedWorkload>;

/** Indexes workloads by label, so that many selectors need one scan. It does not follow changes. */
export function labelIndex(all: IndexedWorkload[]): Candidates {
  const byKey = new Map<string, Map<string, IndexedWorkload[]>>();
  return selector => {
    const clause = selector.find(({ operator }) => operator === 'In');
    if (!clause) return all;
    const { key, values } = clause;
    const byValue =
      byKey.get(key) ??
      Map.groupBy(all, ({ declaration }) => declaration.labels[key]);
    byKey.set(key, byValue);
    return values.flatMap(value => byValue.get(value) ?? []);
  };
}
