// Runs in the browser, as sw.mjs.
import type { CachingRules } from '@capstan-gitops/core/microfrontends';
import type { Router } from 'workbox-routing';
import { Precache } from './Precache';
import {
  CACHING_FILE,
  type Interceptor,
  type PageMessage,
  type WorkerSettings,
} from './protocol';
import { keepShell, routerFor } from './routes';
import {
  cacheNamed,
  underBase,
  warn,
  worker,
  type WorkerEvent,
  type WorkerFetchEvent,
} from './scope';

const CACHING_URL = underBase(CACHING_FILE);
const CACHE = cacheNamed('caching');
/** An installation goes on without the files that take longer. */
const MAX_INSTALL_WAIT_MS = 20_000;

interface Rules {
  precache: Precache;
  router: Router;
  fetchedAt: number;
}

/** Browsers stop idle workers, so the last rules are kept in a cache. */
async function storedRules(): Promise<Rules> {
  const stored = await caches.match(CACHING_URL, { cacheName: CACHE });
  const { caching, fetchedAt }: { caching?: CachingRules; fetchedAt?: number } =
    (await stored?.json()) ?? {};
  const precache = new Precache(caching?.precache ?? []);
  const router = routerFor(precache, caching?.routes ?? []);
  return { precache, router, fetchedAt: fetchedAt ?? 0 };
}

let rules = storedRules();
let reconciling: Promise<void> | undefined;
let triedAt = 0;

async function retire() {
  await worker.registration.unregister();
  for (const name of await caches.keys()) {
    if (name.startsWith(cacheNamed(''))) await caches.delete(name);
  }
}

async function refresh() {
  triedAt = Date.now();
  const response = await fetch(CACHING_URL, { cache: 'no-cache' });
  // The class is gone, or is no longer a progressive web app.
  if (response.status === 404) return retire();
  if (!response.ok) throw new Error(`${CACHING_FILE}: ${response.status}`);
  const record = { caching: await response.json(), fetchedAt: Date.now() };
  await (await caches.open(CACHE)).put(CACHING_URL, Response.json(record));
  rules = storedRules();
  await Promise.all([(await rules).precache.fill(), keepShell()]);
  return undefined;
}

function reconcile() {
  reconciling ??= refresh()
    .catch(warn('The caching rules stay as they were'))
    .finally(() => (reconciling = undefined));
  return reconciling;
}

async function cacheLoaded(urls: string[], event: WorkerEvent) {
  const { router } = await rules;
  await Promise.allSettled(
    urls
      .filter(url => url.startsWith(underBase('polyfea/proxy/')))
      .map(url => router.handleRequest({ request: new Request(url), event })),
  );
}

function intercept(interceptors: Interceptor[], event: WorkerFetchEvent) {
  for (const interceptor of interceptors) {
    try {
      const response = interceptor.intercept?.(event.request, event);
      if (response) return response;
    } catch (error) {
      warn('An interceptor failed')(error);
    }
  }
  return undefined;
}

export function startWorker(settings: WorkerSettings) {
  const interceptors = settings.interceptors.flatMap(it => it.default ?? []);

  async function respond(event: WorkerFetchEvent): Promise<Response> {
    const { request } = event;
    const intercepted = await intercept(interceptors, event);
    if (intercepted) return intercepted;
    const { router, fetchedAt } = await rules;
    const age = Date.now() - Math.max(fetchedAt, triedAt);
    if (age >= settings.reconcileIntervalMs) event.waitUntil(reconcile());
    return router.handleRequest({ request, event }) ?? fetch(request);
  }

  worker.addEventListener('install', event => {
    const patience = new Promise(done => setTimeout(done, MAX_INSTALL_WAIT_MS));
    event.waitUntil(Promise.race([reconcile(), patience]));
    worker.skipWaiting();
  });
  worker.addEventListener('activate', event => {
    event.waitUntil(worker.clients.claim());
    // Not awaited, as that would hold up every request of the page.
    interceptors.forEach(interceptor =>
      Promise.resolve()
        .then(() => interceptor.activate?.())
        .catch(warn('An interceptor failed to activate')),
    );
  });
  worker.addEventListener('fetch', event => event.respondWith(respond(event)));
  worker.addEventListener('message', event => {
    const message = event.data as PageMessage | undefined;
    if (message?.type === 'reconcile') event.waitUntil(reconcile());
    if (message?.type === 'loaded')
      event.waitUntil(cacheLoaded(message.urls, event));
  });
}
