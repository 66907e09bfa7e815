import { readPage } from '../shared/readPage';

export const PAGE_SIZE = 25;

export interface ProblemsFilter {
  cluster?: string;
  /** Counted from 1. */
  page: number;
}

/** Reads the filter from a URL, which may have been edited by hand. */
export function readFilter(params: URLSearchParams): ProblemsFilter {
  return {
    cluster: params.get('cluster')?.trim() || undefined,
    page: readPage(params),
  };
}

export function writeFilter(filter: ProblemsFilter): URLSearchParams {
  const params = new URLSearchParams();
  if (filter.cluster) params.set('cluster', filter.cluster);
  if (filter.page > 1) params.set('page', String(filter.page));
  return params;
}
