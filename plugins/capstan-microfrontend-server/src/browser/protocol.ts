/** What a page tells its service worker. */
export type PageMessage =
  | { type: 'reconcile' }
  /** What the page fetched before a worker controlled it. */
  | { type: 'loaded'; urls: string[] };

export interface CachingRoute {
  pattern?: string;
  destination?: string;
  strategy:
    | 'cache-first'
    | 'cache-only'
    | 'network-first'
    | 'network-only'
    | 'stale-while-revalidate';
  method: 'GET' | 'DELETE' | 'HEAD' | 'PATCH' | 'POST' | 'PUT';
  statuses: number[];
  maxAgeSeconds?: number;
  syncRetentionMinutes?: number;
  cacheName?: string;
  prefix: string | null;
}

export interface PrecacheEntry {
  url: string;
  revision?: string;
}

/** The content of polyfea-caching.json. */
export interface Caching {
  precache?: PrecacheEntry[];
  routes?: CachingRoute[];
  interceptors?: { name?: string; moduleUrl: string }[];
}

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
