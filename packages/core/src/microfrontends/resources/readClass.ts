import { z } from 'zod';
import type { PolyfeaObject, PolyfeaShape } from './model';
import { isPlainHttpUrl, nameAndValue } from './parts';
import { pwa } from './pwa';
import { listOf, type SpecReader } from './SpecReader';

const COMMON_CSP =
  "default-src 'self'; font-src 'self'; script-src 'strict-dynamic' 'nonce-{NONCE_VALUE}'; worker-src 'self'; manifest-src 'self';";

export const DEFAULT_CSP: Record<PolyfeaShape, string> = {
  'v0.4': `${COMMON_CSP} style-src 'self' 'strict-dynamic' 'nonce-{NONCE_VALUE}'; style-src-attr 'self' 'unsafe-inline';`,
  'v0.11': `${COMMON_CSP} style-src 'self' 'unsafe-inline'; style-src-attr 'self' 'unsafe-inline'; img-src *; connect-src *;`,
};

const policy = z.object({
  from: z.enum(['All', 'Same', 'FromNamespaces']).default('All'),
  namespaces: listOf(z.string()),
});

export type NamespacePolicy = z.output<typeof policy>;

function readPolicy(spec: SpecReader, shape: PolyfeaShape): NamespacePolicy {
  if (spec.raw('namespacePolicy') === undefined)
    return { from: 'All', namespaces: [] };
  const read = spec.optional(policy, 'namespacePolicy');
  if (read?.from === 'Same' && shape === 'v0.11')
    spec.fault('spec.namespacePolicy.from: Same needs a namespaced class');
  // A policy that cannot be read admits nobody.
  return read ?? { from: 'FromNamespaces', namespaces: [] };
}

function readBaseUri(spec: SpecReader): string {
  const baseUri = spec.text('baseUri')?.trim() ?? '';
  if (/^[a-z][a-z0-9+.-]*:\/\//i.test(baseUri) && !isPlainHttpUrl(baseUri))
    spec.fault('spec.baseUri: expected a path, or an http or https URL');
  return baseUri;
}

/** A MicroFrontendClass. Its namespace is empty in v0.11. */
export type FrontendClass = ReturnType<typeof readClass>;

export function readClass(object: PolyfeaObject, spec: SpecReader) {
  const shape: PolyfeaShape = object.namespace ? 'v0.4' : 'v0.11';
  if (spec.raw() === undefined) spec.fault('spec: is required');
  return {
    ...object,
    shape,
    /** As written: a path, or a full http(s) URL. */
    baseUri: readBaseUri(spec),
    title: spec.text('title') ?? '',
    cspHeader: spec.text('cspHeader') ?? DEFAULT_CSP[shape],
    extraHeaders: spec.list(nameAndValue, 'extraHeaders'),
    extraMetaTags: spec.list(
      z.object({ name: z.string(), content: z.string() }),
      'extraMetaTags',
    ),
    rolesHeader: spec.text('rolesHeader') ?? 'x-auth-request-roles',
    userHeader: spec.text('userHeader') ?? 'x-auth-request-user',
    namespacePolicy: readPolicy(spec, shape),
    pwa: spec.optional(pwa, 'progressiveWebApp'),
  };
}
