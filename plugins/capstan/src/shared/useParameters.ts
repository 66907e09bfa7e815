import { useCallback } from 'react';
import { useSearchParams } from 'react-router-dom';
import { readPage } from './readPage';

type Change = Record<string, string | number | undefined>;

/** Keeps a view's filters and page in the address, so that it can be shared. */
export function useParameters() {
  const [params, setParams] = useSearchParams();
  const change = useCallback(
    (values: Change, options?: { replace: boolean }) => {
      const next = new URLSearchParams(params);
      next.delete('page');
      for (const [key, value] of Object.entries(values)) {
        if (value) next.set(key, String(value));
        else next.delete(key);
      }
      setParams(next, options);
    },
    [params, setParams],
  );
  return {
    get: (key: string) => params.get(key)?.trim() || undefined,
    page: readPage(params),
    change,
  };
}
