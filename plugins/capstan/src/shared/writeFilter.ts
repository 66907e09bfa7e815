/** A filter as the query of a URL, without its empty parts and without page 1. */
export function writeFilter<T extends { page: number }>(filter: T) {
  const { page, ...filters } = filter;
  return new URLSearchParams(
    Object.entries({ ...filters, page: page > 1 && page })
      .filter(([, value]) => value)
      .map(([key, value]) => [key, String(value)]),
  );
}
