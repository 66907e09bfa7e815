import { toParams } from '../api/requests';

/** Reads a URL's query, which may have been edited by hand. */
export function readParams(params: URLSearchParams) {
  const text = (key: string) => params.get(key)?.trim() || undefined;
  const page = text('page') ?? '';
  return {
    text,
    /** The value if it is one of the choices, in any letter case. */
    oneOf: <T extends string>(key: string, choices: readonly T[]) =>
      choices.find(it => it === text(key)?.toLocaleLowerCase('en-US')),
    /** Counted from 1. */
    page: /^\d{1,6}$/.test(page) ? Math.max(1, Number(page)) : 1,
  };
}

/** A filter as the query of a URL, without its empty parts and without page 1. */
export function writeFilter<T extends { page: number }>(filter: T) {
  return toParams({ ...filter, page: filter.page > 1 && filter.page });
}

/** The `offset` and `limit` of a page. */
export function rangeOf(page: number, pageSize: number) {
  return { offset: (page - 1) * pageSize, limit: pageSize };
}
