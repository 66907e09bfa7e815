/** What Polyfea's client would send for a path that someone typed, if that is something else. */
export function clientPathFor(path: string): string | undefined {
  if (path.startsWith('./')) return undefined;
  return `./${path.replace(/^https?:\/\/[^/]*/i, '').replace(/^(\.$|\/+)/, '')}`;
}
