import {
  stalenessOf,
  type SourceState,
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
export const stalenessOfKind = (
  kind: string,
  cluster: string,
  sources: SourceState[],
) =>
  stalenessOf(sources.filter(it => it.cluster === cluster && it.kind === kind));
