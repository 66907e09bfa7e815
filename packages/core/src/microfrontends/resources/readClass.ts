import { z } from 'zod';
import type {
  FrontendClass,
  NamespacePolicy,
  PolyfeaObject,
  PolyfeaShape,
  ProgressiveWebApp,
} from './model';
import { caching, isPlainHttpUrl, nameAndValue } from './parts';
import { listOf, optionalText, type SpecReader } from './SpecReader';

const COMMON_CSP =
  "default-src 'self'; font-src 'self'; script-src 'strict-dynamic' 'nonce-{NONCE_VALUE}'; worker-src 'self'; manifest-src 'self';";

export const DEFAULT_CSP: Record<PolyfeaShape, string> = {
  'v0.4': `${COMMON_CSP} style-src 'self' 'strict-dynamic' 'nonce-{NONCE_VALUE}'; style-src-attr 'self' 'unsafe-inline';`,
  'v0.11': `${COMMON_CSP} style-src 'self' 'unsafe-inline'; style-src-attr 'self' 'unsafe-inline'; img-src *; connect-src *;`,
};

const DEFAULT_RECONCILE_INTERVAL_MS = 1_800_000;

const policy = z.object({
  from: z.enum(['All', 'Same', 'FromNamespaces']).default('All'),
  namespaces: listOf(z.string()),
});

const manifest = z.object({
  name: z.string(),
  start_url: z.string(),
  display: z.string(),
  display_override: z.array(z.string()).optional(),
  icons: listOf(
    z.object({
      src: z.string(),
      sizes: z.string(),
      type: z.string(),
      purpose: optionalText,
    }),
  ),
});

const interval = { polyfeaSWReconcileInterval: z.int().optional() };

const pwa = z
  .object({
    webAppManifest: manifest,
    ...interval,
    cacheOptions: caching.optional(),
    serviceWorker: caching
      .and(
        z.object({
          ...interval,
          scope: optionalText,
          noMicroFrontEndInterceptors: z.boolean().optional(),
        }),
      )
      .optional(),
  })
  .transform(({ serviceWorker: worker, ...app }): ProgressiveWebApp => {
    const { polyfeaSWReconcileInterval: ms = 0 } = worker ?? app;
    return {
      webAppManifest: app.webAppManifest,
      caching: worker ? caching.parse(worker) : app.cacheOptions,
      reconcileIntervalMs: ms > 0 ? ms : DEFAULT_RECONCILE_INTERVAL_MS,
      scope: worker?.scope,
      noMicroFrontEndInterceptors: worker?.noMicroFrontEndInterceptors ?? false,
    };
  });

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

export function readClass(
  object: PolyfeaObject,
  spec: SpecReader,
): FrontendClass {
  const shape = object.namespace ? 'v0.4' : 'v0.11';
  if (spec.raw() === undefined) spec.fault('spec: is required');
  return {
    ...object,
    shape,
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
