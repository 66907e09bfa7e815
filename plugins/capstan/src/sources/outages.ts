import {
  isCurrent,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';

export type SourceStatus = SourceState['state'] | 'connecting';

/** The sources of one cluster that are not current in the same way. */
export interface Outage {
  cluster: string;
  status: SourceStatus;
  /** The earliest of the sources' times. */
  since: string;
  /** `sources` is empty when the reason holds for the whole cluster. */
  causes: Array<{ reason: string; sources: string[] }>;
}

/** Tells a first attempt that is still under way from one that failed. */
export function statusOf(source: SourceState): SourceStatus {
  return source.connecting && !isCurrent(source) ? 'connecting' : source.state;
}

function groupBy<T>(items: T[], keyOf: (item: T) => string): T[][] {
  return [...Map.groupBy(items, keyOf).values()];
}

function nameOf({ kind, namespace }: SourceState): string {
  return namespace ? `${kind} in ${namespace}` : kind;
}

function reasonOf(source: SourceState): string {
  return source.reason ?? 'No reason was given.';
}

/** Groups sources so that one dead cluster is one message. */
export function findOutages(sources: SourceState[]): Outage[] {
  return groupBy(sources, source => source.cluster).flatMap(ofCluster => {
    const installed = ofCluster.filter(s => s.state !== 'not-installed');
    const affected = installed.filter(source => !isCurrent(source));
    return groupBy(affected, statusOf).map(group => ({
      cluster: group[0].cluster,
      status: statusOf(group[0]),
      since: group
        .map(source => source.since)
        .reduce((a, b) => (Date.parse(b) < Date.parse(a) ? b : a)),
      causes: groupBy(group, reasonOf).map(same => ({
        reason: reasonOf(same[0]),
        sources: same.length === installed.length ? [] : same.map(nameOf),
      })),
    }));
  });
}
