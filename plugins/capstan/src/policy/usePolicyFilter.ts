import {
  POLICY_RESULTS,
  POLICY_SEVERITIES,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { UrlQuery } from '../shared/urlFilter';
import { useUrlFilter } from '../shared/useUrlFilter';

const PAGE_SIZE = 25;

const readFilter = ({ text, oneOf, flag }: UrlQuery) => ({
  /** Which list the Policy page shows. */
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
  mine: flag('mine'),
});

/** The filter in the URL. `filters` and `range` are the parts that the backend takes. */
export function usePolicyFilter() {
  const state = useUrlFilter(readFilter, PAGE_SIZE);
  const { view, ...filters } = state.filter;
  const isFiltered = Object.values(filters).some(Boolean);
  const clear = isFiltered ? () => state.reset({ view }) : undefined;
  return { ...state, filters, clear };
}

export type FilterState = ReturnType<typeof usePolicyFilter>;
