import { readPage } from '../shared/readPage';

export const PAGE_SIZE = 25;

interface ProblemsFilter {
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
