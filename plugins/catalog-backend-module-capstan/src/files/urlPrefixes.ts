import { isFields } from '@capstan-gitops/core';
import { canonicalUrl } from './catalogRules';

/** Whether a URL lies under one of the prefixes, by whole path segments. No list allows all. */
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

/** What the catalog's `$text`, `$json` and similar placeholders in a value would read. */
export function placeholderTargets(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(placeholderTargets);
  if (!isFields(value)) return [];
  const entries = Object.entries(value);
  const [key, target] = entries[0] ?? [];
  const isPlaceholder =
    entries.length === 1 && key?.startsWith('$') && key !== '$ref';
  return isPlaceholder && typeof target === 'string'
    ? [target]
    : entries.flatMap(([, inner]) => placeholderTargets(inner));
}
