import { useAppSearchParams } from '@backstage/frontend-plugin-api';
import { useCallback, useMemo } from 'react';
import { writeFilter } from './urlFilter';

/** Changes part of a filter, and returns to page 1 unless given a page. */
export type ChangeFilter<T> = (
  changes: Partial<T>,
  options?: { replace: boolean },
) => void;

/** Keeps a filter in the URL. `change` keeps its identity until the filter changes. */
export function useUrlFilter<T extends { page: number }>(
  read: (params: URLSearchParams) => T,
) {
  const [params, setParams] = useAppSearchParams();
  const key = writeFilter(read(params)).toString();
  const filter = useMemo(() => read(new URLSearchParams(key)), [read, key]);
  const change: ChangeFilter<T> = useCallback(
    (changes, options) =>
      setParams(writeFilter({ ...filter, page: 1, ...changes }), options),
    [filter, setParams],
  );
  return { filter, key, change, setParams };
}
