import { isFields } from '@capstan-gitops/core';

/** `{$text: './a.md'}` has the name `text`. */
export interface Placeholder {
  name: string;
  target: unknown;
}

/** The value as a placeholder, if the catalog could take it for one. */
export function asPlaceholder(value: unknown): Placeholder | undefined {
  // A copy can lose `__proto__`, and so become a placeholder.
  const entries = isFields(value)
    ? Object.entries(value).filter(([key]) => key !== '__proto__')
    : [];
  if (entries.length !== 1) return undefined;
  const [[key, target]] = entries;
  return key.startsWith('$') && key !== '$ref'
    ? { name: key.slice(1), target }
    : undefined;
}

export function placeholdersIn(value: unknown): Placeholder[] {
  if (typeof value !== 'object' || value === null) return [];
  const placeholder = asPlaceholder(value);
  return placeholder
    ? [placeholder]
    : Object.values(value).flatMap(placeholdersIn);
}
