import type { PolicyOverviewResponse } from '@capstan-gitops/backstage-plugin-capstan-common';
import { count } from '../shared/words';

function componentsOf({ readable }: PolicyOverviewResponse): string {
  const components = count(readable.entities, 'component');
  return readable.isAll
    ? `the ${components} with a workload`
    : `the ${components} that you may read`;
}

/** Says which components and namespaces the Policy page counts. */
export function describeCounted(
  data: PolicyOverviewResponse,
  isFiltered: boolean,
): string {
  const { entities, isAll } = data.readable;
  const namespaces = data.unattached
    ? 'teams’ namespaces'
    : 'your teams’ namespaces';
  if (entities === 0) {
    const none = isAll
      ? 'No component has a workload'
      : 'You may read no component that has a workload';
    return `${none}, so this counts only ${namespaces}.`;
  }
  const part = isFiltered ? 'what matches the filters, in ' : '';
  return `This counts ${part}${componentsOf(data)}, and ${namespaces}.`;
}

/** Why a ranking is empty, which is good news only if something passed. */
export function whyNoFailures(
  data: PolicyOverviewResponse,
  isFiltered: boolean,
): string {
  if (data.gaps.length + data.errors.length > 0)
    return 'No failure is known, but some results are missing.';
  if (isFiltered) return 'No failure or warning matches these filters.';
  if (data.readable.entities === 0) return 'No component is counted.';
  const { pass, error } = data.counts.results;
  if (error > 0)
    return 'No failure is known, but some rules could not be evaluated.';
  return pass > 0
    ? `No failure or warning in the evaluated results of ${componentsOf(data)}.`
    : `Nothing has been evaluated in ${componentsOf(data)}.`;
}
