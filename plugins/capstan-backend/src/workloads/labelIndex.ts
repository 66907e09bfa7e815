import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  IndexedWorkload,
  Requirement,
  Workload,
} from '@capstan-gitops/core';

export interface Held {
  object: ObjectRef;
  workload: Workload;
}

/** Gives at least the workloads that match a selector. */
export type Candidates = (selector: Requirement[]) => Iterable<IndexedWorkload>;

/** Spares each of many selectors a scan of the fleet. It does not follow changes. */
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
