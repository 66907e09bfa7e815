import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Check, Finding, ResultSet, Subject } from './model';

/**
 * Where results come from: one kind in one cluster.
 *
 * @public
 */
export interface Feed {
  cluster: string;
  isStale(namespace: string): boolean;
}

/** One subject of one report. */
export interface Entry {
  feed: Feed;
  /** The report's. */
  namespace: string;
  results: ResultSet;
  part: ResultSet['parts'][number];
  /** Several for a selector, none if retired, and `undefined` for no object. */
  homes: (ObjectRef | undefined)[];
  /** Set when the first home is the subject, and the others are workloads that it goes with. */
  hasHolders?: boolean;
  unread?: ObjectRef;
  /** The keys of all that was asked to find the homes. */
  asked: string[];
}

export function checksOf({
  results,
  part,
}: Pick<Entry, 'results' | 'part'>): Check[] {
  return part.indexes.map(index => results.checks[index]);
}

export function refOf(
  cluster: string,
  { namespace, kind, name }: Subject,
): ObjectRef {
  return { cluster, namespace, kind, name };
}

export function findingsOf(
  { feed, namespace, results, part, hasHolders }: Entry,
  home: ObjectRef | undefined,
  environment: string | undefined,
): Finding[] {
  const { subject, indexes } = part;
  const ref = (subject.selector && home) || refOf(feed.cluster, subject);
  const isBelow = home && (home.kind !== ref.kind || home.name !== ref.name);
  const object = {
    ...ref,
    environment,
    workload: isBelow ? { kind: home.kind, name: home.name } : undefined,
    stale: feed.isStale(namespace) || undefined,
  };
  return indexes.map(index => ({
    check: results.checks[index],
    time: results.times[index],
    position: index,
    container: subject.container,
    isBeside: isBelow && hasHolders,
    object,
  }));
}
