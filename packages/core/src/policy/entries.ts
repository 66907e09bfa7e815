import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Finding, ResultSet } from './model';

/** Where results come from: one kind in one cluster. */
export interface ReportSource {
  cluster: string;
  /** May decode the report anew on each call. */
  read(namespace: string, name: string): ResultSet | undefined;
  isStale(namespace: string): boolean;
}

/** Where to find one report. Its results stay in its source. */
export interface IndexedReport {
  id: string;
  /** See `ReportStore`. */
  isPacked: boolean;
  source: ReportSource;
  namespace: string;
  name: string;
  /** In the order of the report's parts. */
  entries: Entry[];
  /** Spares a report that many workloads share from being decoded for each. */
  decoded?: WeakRef<ResultSet>;
}

/** Where the results about one subject are shown. */
export interface Attachment {
  /** Object keys: several for a selector, none for a retired ReplicaSet, and `''` for no object. */
  targets: readonly string[];
  /** The keys of what else was looked up to find the targets. */
  dependencies: readonly string[];
  /** Set when the first target is a Service or custom resource, and the rest are its workloads. */
  hasRelated: boolean;
  /** An owner that could not be read. */
  unread: ObjectRef | undefined;
}

/** One subject of one report. */
export interface Entry extends Attachment {
  report: IndexedReport;
  /** An index into the report's parts. */
  part: number;
  /** How many results it has if its subject is a selector, else 0. */
  selected: number;
}

export function readEntry({ report, part }: Entry) {
  const { source, namespace, name, entries } = report;
  const results = report.decoded?.deref() ?? source.read(namespace, name);
  if (!results?.parts[part]) return undefined;
  if (entries.length > 1 || entries[0].selected > 0)
    report.decoded = new WeakRef(results);
  return { results, ...results.parts[part] };
}

/**
 * An entry's results, as findings of one of its targets.
 *
 * @param environmentOf - Is given the target or, without one, the subject.
 * @param only - The position of the one result that is wanted, if not all are.
 */
export function findingsOf(
  entry: Entry,
  target: ObjectRef | undefined,
  environmentOf: (object: ObjectRef) => string | undefined,
  only?: number,
): Finding[] {
  const read = readEntry(entry);
  if (!read) return [];
  const { results, subject, indexes } = read;
  const { source } = entry.report;
  const { namespace, kind, name, selector, container } = subject;
  const named = { cluster: source.cluster, namespace, kind, name };
  // A core Service can stand in front of a Knative Service of the same name.
  const isNamed =
    target?.kind === kind &&
    target.name === name &&
    !(entry.hasRelated && target.group);
  const above = selector || isNamed ? undefined : target;
  const object = {
    ...(above || !target ? named : target),
    environment: environmentOf(target ?? named),
    workload: above && { kind: above.kind, name: above.name },
    stale: source.isStale(entry.report.namespace) || undefined,
  };
  return (only === undefined ? indexes : [only]).map(position => ({
    check: results.checks[position],
    time: results.times[position],
    position,
    container,
    isRelated: above && entry.hasRelated,
    object,
  }));
}
