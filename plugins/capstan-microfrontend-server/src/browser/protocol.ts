import type { CachingRules } from '@capstan-gitops/core/microfrontends';

/** What a page tells its service worker. */
export type PageMessage =
  | { type: 'reconcile' }
  /** What the page fetched before a worker controlled it. */
  | { type: 'loaded'; urls: string[] };

export type CachingRoute = CachingRules['routes'][number];

/** What the server passes to the worker, at the end of sw.mjs. */
export interface WorkerSettings {
  reconcileIntervalMs: number;
  /** The modules of the interceptors, highest priority first. */
  interceptors: { default?: Interceptor }[];
}

export interface Interceptor {
  intercept?(request: Request, event: Event): Promise<Response> | undefined;
  activate?(): Promise<void>;
}

export const CACHING_FILE = 'polyfea-caching.json';
