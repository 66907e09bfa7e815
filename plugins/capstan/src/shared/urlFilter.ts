import { toParams } from '../api/requests';

/** Reads a URL's query, which may have been edited by hand. */
export function readQuery(params: URLSearchParams) {
  const text = (key: string) => params.get(key)?.trim() || undefined;
  const page = text('page') ?? '';
  /** The value if it is one of the choices, in any letter case. */
  const oneOf = <T extends string>(key: string, choices: readonly T[]) =>
    choices.find(it => it === text(key)?.toLocaleLowerCase('en-US'));
  return {
    text,
    oneOf,
    flag: (key: string): boolean | undefined => oneOf(key, ['true']) && true,
    /** Counted from 1. */
    page: /^\d{1,6}$/.test(page) ? Math.max(1, Number(page)) : 1,
  };
}

export type UrlQuery = ReturnType<typeof readQuery>;

/** A filter as the query of a URL, without its empty parts and without page 1. */
export function writeFilter(filter: object, page = 1) {
  return toParams({ ...filter, page: page > 1 && page });
}

/** The `offset` and `limit` of a page. */
export function rangeOf(page: number, pageSize: number) {
  return { offset: (page - 1) * pageSize, limit: pageSize };
}
