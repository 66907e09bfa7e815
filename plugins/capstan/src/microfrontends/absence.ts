import {
  isCurrent,
  type SourceState,
  type Staleness,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { type SourceStatus, statusOf } from '../sources/outages';

/** Why a cluster shows nothing. Only `live` and `not-installed` say that it has nothing. */
export function absenceIn(
  cluster: string,
  sources: SourceState[],
): SourceStatus {
  const states = sources
    // Services, in the core group, hold no registration.
    .filter(source => source.cluster === cluster && source.group !== '')
    .map(statusOf);
  const gravestFirst = ['forbidden', 'stale', 'connecting', 'live'] as const;
  const otherwise = states.length > 0 ? 'not-installed' : 'connecting';
  return gravestFirst.find(state => states.includes(state)) ?? otherwise;
}

/** Why a cluster's list of one kind may be old or incomplete, if it may. */
export function stalenessOf(
  kind: string,
  cluster: string,
  sources: SourceState[],
): Staleness | undefined {
  const failing = sources.find(
    it => it.cluster === cluster && it.kind === kind && !isCurrent(it),
  );
  return (
    failing && { since: failing.since, reason: failing.reason ?? failing.state }
  );
}
