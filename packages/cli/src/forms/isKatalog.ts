import { stringAt } from '@capstan-gitops/core';

/** Either sign is enough, so that a slip in the other is reported and not passed over. */
export function isKatalog(document: unknown): boolean {
  return (
    stringAt(document, 'kind')?.trim().toLowerCase() === 'katalog' ||
    /^\s*orkestra\.orkspace\.io\//i.test(stringAt(document, 'apiVersion') ?? '')
  );
}
