import { z } from 'zod';
import { listOf, optionalText } from './SpecReader';

const DEFAULT_RECONCILE_INTERVAL_MS = 1_800_000;

/** `cacheOptions` in v0.4, `serviceWorker` in v0.11. */
export const caching = z.object({
  preCache: listOf(z.object({ url: z.string(), revision: optionalText })),
  cacheRoutes: listOf(
    z.object({
      pattern: optionalText,
      destination: optionalText,
      strategy: z
        .enum([
          'cache-first',
          'network-first',
          'cache-only',
          'network-only',
          'stale-while-revalidate',
        ])
        .default('cache-first'),
      method: z
        .enum(['GET', 'DELETE', 'HEAD', 'PATCH', 'POST', 'PUT'])
        .default('GET'),
      statuses: z.array(z.int()).default([0, 200, 201, 202, 204]),
      maxAgeSeconds: z.int().optional(),
      syncRetentionMinutes: z.int().optional(),
      absolutePattern: z.boolean().optional(),
      cacheName: optionalText,
    }),
  ),
  precacheFromJson: optionalText,
  interceptors: listOf(
    z.object({
      name: optionalText,
      moduleUrl: optionalText,
      priority: z.int().optional(),
    }),
  ),
});

export type Caching = z.output<typeof caching>;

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

export const pwa = z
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
  .transform(({ serviceWorker: worker, ...app }) => {
    const { polyfeaSWReconcileInterval: ms = 0 } = worker ?? app;
    return {
      webAppManifest: app.webAppManifest,
      /** Absent when the class has neither `cacheOptions` nor `serviceWorker`. */
      caching: worker ? caching.parse(worker) : app.cacheOptions,
      reconcileIntervalMs: ms > 0 ? ms : DEFAULT_RECONCILE_INTERVAL_MS,
      scope: worker?.scope,
      noMicroFrontEndInterceptors: worker?.noMicroFrontEndInterceptors ?? false,
    };
  });

export type ProgressiveWebApp = z.output<typeof pwa>;
