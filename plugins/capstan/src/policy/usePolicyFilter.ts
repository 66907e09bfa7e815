import { useAppSearchParams } from '@backstage/frontend-plugin-api';
import {
  type FleetPolicyQuery,
  POLICY_RESULTS,
  POLICY_SEVERITIES,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { useCallback, useMemo } from 'react';
import { readPage } from '../shared/readPage';
import { writeFilter } from '../shared/writeFilter';

export const PAGE_SIZE = 25;

interface PolicyFilter extends Omit<FleetPolicyQuery, 'offset' | 'limit'> {
  /** Which list the fleet page shows. */
  view?: 'unattached';
  page: number;
}

export type ChangeFilter = (
  changes: Partial<PolicyFilter>,
  options?: { replace: boolean },
) => void;

function readFilter(params: URLSearchParams): PolicyFilter {
  const text = (key: string) => params.get(key)?.trim() || undefined;
  const word = (key: string) => text(key)?.toLocaleLowerCase('en-US');
  return {
    view: word('view') === 'unattached' ? 'unattached' : undefined,
    result: POLICY_RESULTS.find(it => it === word('result')),
    severity: POLICY_SEVERITIES.find(it => it === word('severity')),
    environment: text('environment'),
    cluster: text('cluster'),
    engine: text('engine'),
    category: text('category'),
    policy: text('policy'),
    owner: text('owner'),
    search: text('search'),
    mine: word('mine') === 'true' || undefined,
    page: readPage(params),
  };
}

/** The filter in the URL. Each part keeps its identity until the filter changes. */
export function usePolicyFilter() {
  const [params, setParams] = useAppSearchParams();
  const key = writeFilter(readFilter(params)).toString();
  const state = useMemo(() => {
    const filter = readFilter(new URLSearchParams(key));
    const { page, view: _, ...filters } = filter;
    const query = {
      ...filters,
      offset: (page - 1) * PAGE_SIZE,
      limit: PAGE_SIZE,
    };
    return { filter, filters, query };
  }, [key]);
  const { filter, filters } = state;
  const change: ChangeFilter = useCallback(
    (changes, options) =>
      setParams(writeFilter({ ...filter, page: 1, ...changes }), options),
    [filter, setParams],
  );
  const clear = Object.values(filters).some(Boolean)
    ? () => setParams(filter.view ? { view: filter.view } : {})
    : undefined;
  return { ...state, key, change, clear };
}

export type FilterState = ReturnType<typeof usePolicyFilter>;
