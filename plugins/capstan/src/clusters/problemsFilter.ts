import { readParams } from '../shared/urlFilter';

export const PAGE_SIZE = 25;

interface ProblemsFilter {
  cluster?: string;
  /** Counted from 1. */
  page: number;
}

export function readFilter(params: URLSearchParams): ProblemsFilter {
  const { text, page } = readParams(params);
  return { cluster: text('cluster'), page };
}
