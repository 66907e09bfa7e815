/** Reads a page number, counted from 1, from a URL that may have been edited by hand. */
export function readPage(params: URLSearchParams): number {
  const page = params.get('page')?.trim() ?? '';
  return /^\d{1,6}$/.test(page) ? Math.max(1, Number(page)) : 1;
}
