import { useCallback } from 'react';
import { useSearchParams } from 'react-router-dom';
import { readParams } from './urlFilter';

type Change = Record<string, string | number | undefined>;

/** Keeps a view's filters and page in the URL, so that it can be shared. */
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
  const { text, page } = readParams(params);
  return { get: text, page, change };
}
