import type { Entity } from '@backstage/catalog-model';
import type { Config } from '@backstage/config';
import { minimatch } from 'minimatch';
import { z } from 'zod';

const allowed = z.union([
  z.string().transform(kind => ({ kind, 'spec.type': undefined })),
  z.object({ kind: z.string(), 'spec.type': z.string().optional() }),
]);
const location = z.object({
  type: z.string(),
  pattern: z.string().optional(),
  exact: z.string().optional(),
});
const rule = z.object({
  allow: z.array(allowed),
  locations: z.array(location).optional(),
});
const staticLocation = z.object({
  type: z.string(),
  target: z.string(),
  rules: z.array(rule).default([]),
});

const sameText = (a: unknown, b: string) =>
  typeof a === 'string' && a.toLowerCase() === b.toLowerCase();

/** The URL as a server would resolve it, so that no escaped separator or dot hides a climb. */
export function canonicalUrl(text: string): string {
  const url = new URL(text);
  url.pathname = url.pathname.replace(/%2f|%5c/gi, '/');
  try {
    return decodeURI(`${url.origin}${url.pathname}${url.search}`);
  } catch {
    return `${url.origin}${url.pathname}${url.search}`;
  }
}

/**
 * Applies `catalog.rules` as the catalog does to a registered URL. The catalog
 * skips them for entities that a provider emits, and does not export its check.
 */
export function readCatalogRules(
  config: Config,
): (entity: Entity, url: string) => boolean {
  const globalRules = config.getOptional('catalog.rules') ?? [
    { allow: ['Component', 'API', 'Location'] },
  ];
  const locationRules = z
    .array(staticLocation)
    .parse(config.getOptional('catalog.locations') ?? [])
    .flatMap(({ type, target, rules }) =>
      rules.map(({ allow }) => ({
        allow,
        locations: [{ type, exact: target, pattern: undefined }],
      })),
    );
  const rules = [...z.array(rule).parse(globalRules), ...locationRules];

  return (entity, url) => {
    const target = canonicalUrl(url);
    return rules.some(({ allow, locations }) => {
      const coversUrl = locations?.some(
        ({ type, exact, pattern }) =>
          type === 'url' &&
          (!exact || (URL.canParse(exact) && canonicalUrl(exact) === target)) &&
          (!pattern || minimatch(target, pattern, { nocase: true, dot: true })),
      );
      const coversEntity = allow.some(
        ({ kind, 'spec.type': type }) =>
          sameText(entity.kind, kind) &&
          (!type || sameText(entity.spec?.type, type)),
      );
      return (coversUrl ?? true) && coversEntity;
    });
  };
}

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
