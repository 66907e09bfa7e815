import { stringAt } from '@capstan-gitops/core';

/** The kind or the apiVersion is enough, so that a typo in the other is reported. */
export function isKatalog(document: unknown): boolean {
  return (
    stringAt(document, 'kind')?.trim().toLowerCase() === 'katalog' ||
    /^\s*orkestra\.orkspace\.io\//i.test(stringAt(document, 'apiVersion') ?? '')
  );
}
