import { useAppSearchParams } from '@backstage/frontend-plugin-api';
import { rangeOf, readQuery, type UrlQuery, writeFilter } from './urlFilter';

/** `replace` changes the URL without adding to the browser's history. */
export type Setter<T> = (value: T, options?: { replace: boolean }) => void;

/** Keeps a view's filter and page in the URL, so that it can be shared. */
export function useUrlFilter<T extends object>(
  readFilter: (query: UrlQuery) => T,
  pageSize: number,
) {
  const [params, setParams] = useAppSearchParams();
  const query = readQuery(params);
  const filter = readFilter(query);
  const change: Setter<object> = (changes, options) =>
    setParams(writeFilter({ ...filter, ...changes }), options);
  const setPage: Setter<number> = (page, options) =>
    setParams(writeFilter(filter, page), options);

  return {
    filter,
    /** Differs for each filter and page, and is empty for the default ones. */
    key: writeFilter(filter, query.page).toString(),
    range: rangeOf(query.page, pageSize),
    /** The props for a `Pager`. */
    paging: { page: query.page, pageSize, onChange: setPage },
    /** Changes part of the filter, and returns to page 1. */
    change: (changes: Partial<T>, options?: { replace: boolean }) =>
      change(changes, options),
    /** Drops the whole filter, except for the parts given. */
    reset: (kept: Partial<T> = {}) => setParams(writeFilter(kept)),
    /** The props for the control of one part of the filter. */
    field<Name extends keyof T & string>(name: Name) {
      const onChange: Setter<T[Name]> = (value, options) =>
        change({ [name]: value }, options);
      return { name, value: filter[name], onChange };
    },
  };
}
