import { canonicalUrl } from './catalogRules';

/** Whether a URL lies under one of the prefixes, by whole path segments. Without a list, every URL is allowed. */
export function isUnderPrefix(
  prefixes: string[] | undefined,
  url: string,
): boolean {
  if (!prefixes) return true;
  if (!/^https?:/i.test(url) || !URL.canParse(url)) return false;
  const asFolder = (text: string) =>
    `${canonicalUrl(text.replace(/[?#].*/s, '')).replace(/\/$/, '')}/`;
  return prefixes.some(prefix => asFolder(url).startsWith(asFolder(prefix)));
}
