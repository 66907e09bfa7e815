import {
  type PolicyOverviewQuery,
  POLICY_RESULTS,
  POLICY_SEVERITIES,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { rangeOf, readParams } from '../shared/urlFilter';
import { useUrlFilter } from '../shared/useUrlFilter';

export const PAGE_SIZE = 25;

interface PolicyFilter extends Omit<PolicyOverviewQuery, 'offset' | 'limit'> {
  /** Which list the fleet page shows. */
  view?: 'unattached';
  page: number;
}

function readFilter(params: URLSearchParams): PolicyFilter {
  const { text, oneOf, page } = readParams(params);
  return {
    view: oneOf('view', ['unattached']),
    result: oneOf('result', POLICY_RESULTS),
    severity: oneOf('severity', POLICY_SEVERITIES),
    environment: text('environment'),
    cluster: text('cluster'),
    engine: text('engine'),
    category: text('category'),
    policy: text('policy'),
    owner: text('owner'),
    search: text('search'),
    mine: oneOf('mine', ['true']) && true,
    page,
  };
}

/** The filter in the URL. `filters` and `range` are the parts that the backend takes. */
export function usePolicyFilter() {
  const { filter, key, change, setParams } = useUrlFilter(readFilter);
  const { page, view, ...filters } = filter;
  const range = rangeOf(page, PAGE_SIZE);
  const clear = Object.values(filters).some(Boolean)
    ? () => setParams(view ? { view } : {})
    : undefined;
  return { filter, filters, range, key, change, clear };
}

export type FilterState = ReturnType<typeof usePolicyFilter>;
