import { RE2JS } from 're2js';
import { CacheableResponsePlugin } from 'workbox-cacheable-response';
import type { RouteMatchCallback, WorkboxPlugin } from 'workbox-core';
import { ExpirationPlugin } from 'workbox-expiration';
import { Route, Router } from 'workbox-routing';
import {
  CacheFirst,
  CacheOnly,
  NetworkFirst,
  NetworkOnly,
  StaleWhileRevalidate,
} from 'workbox-strategies';
import type { Precache } from './Precache';
import type { CachingRoute } from './protocol';
import { retryFor } from './retryQueue';
import { BASE, cacheNamed, underBase, warn } from './scope';

const STRATEGIES = {
  'cache-first': CacheFirst,
  'cache-only': CacheOnly,
  'network-first': NetworkFirst,
  'network-only': NetworkOnly,
  'stale-while-revalidate': StaleWhileRevalidate,
};

/** What the shell needs to start, which the worker always caches. */
const SHELL_FILES = [
  './',
  'polyfea/boot.mjs',
  'polyfea/register.mjs',
  'polyfea/app.webmanifest',
].map(underBase);

const isModuleFile = (url: string) =>
  url.startsWith(underBase('polyfea/proxy/'));

function networkOrLastCopy(name: string, plugin: WorkboxPlugin = {}) {
  const cacheName = cacheNamed(name);
  const matchOptions = { ignoreVary: true };
  const alsoWhenServerFails: WorkboxPlugin = {
    fetchDidSucceed: async ({ request, response }) =>
      (response.status >= 500 &&
        (await caches.match(request, { cacheName, ...matchOptions }))) ||
      response,
  };
  return new NetworkFirst({
    cacheName,
    matchOptions,
    plugins: [alsoWhenServerFails, plugin],
  });
}

const limited = () =>
  new ExpirationPlugin({ maxEntries: 500, purgeOnQuotaError: true });

/** Every page under the base is the same shell. */
async function pageOrShell(request: Request) {
  const shell = () =>
    caches.match(BASE, { cacheName: cacheNamed('shell'), ignoreVary: true });
  const response = await fetch(request).catch(() => Response.error());
  const hasFailed = response.type === 'error' || response.status >= 500;
  return (hasFailed && (await shell())) || response;
}

function matcherOf(route: CachingRoute): RouteMatchCallback {
  const pattern = RE2JS.compile(route.pattern ?? '');
  const prefix = route.prefix && underBase(route.prefix);
  return ({ url, request, sameOrigin }) => {
    if (route.destination && route.destination !== request.destination)
      return false;
    if (!prefix) {
      const path = url.pathname + url.search;
      return pattern.test(url.href) || (sameOrigin && pattern.test(path));
    }
    const rest = url.href.slice(prefix.length);
    return (
      url.href.startsWith(prefix) &&
      [rest, `/${rest}`, url.href].some(text => pattern.test(text))
    );
  };
}

function declaredRoute(route: CachingRoute): Route {
  const { method, maxAgeSeconds, syncRetentionMinutes } = route;
  const plugins: WorkboxPlugin[] = [
    new CacheableResponsePlugin({ statuses: route.statuses }),
  ];
  if (maxAgeSeconds) plugins.push(new ExpirationPlugin({ maxAgeSeconds }));
  if (syncRetentionMinutes) plugins.push(retryFor(syncRetentionMinutes));
  // Browsers store the answers to GET alone.
  const Strategy =
    STRATEGIES[method === 'GET' ? route.strategy : 'network-only'];
  // Expiry works on a whole cache, so routes share one only by naming it.
  const cacheName =
    route.cacheName ??
    cacheNamed(`route ${route.prefix} ${route.pattern} ${route.destination}`);
  return new Route(
    matcherOf(route),
    new Strategy({ cacheName, plugins }),
    method,
  );
}

/** The pre-cache, then the declared routes in order, then the last known copy. */
export function routerFor(precache: Precache, routes: CachingRoute[]): Router {
  const router = new Router();
  const add = (...route: ConstructorParameters<typeof Route>) =>
    router.registerRoute(new Route(...route));

  add(
    ({ url }) => precache.has(url.href),
    async ({ url, request }) =>
      (await precache.match(url.href)) ?? fetch(request),
  );
  for (const route of routes) {
    try {
      router.registerRoute(declaredRoute(route));
    } catch (error) {
      warn(`The cache route ${route.pattern} is left out`)(error);
    }
  }
  add(({ url }) => SHELL_FILES.includes(url.href), networkOrLastCopy('shell'));
  add(
    ({ url }) => isModuleFile(url.href),
    networkOrLastCopy('modules', limited()),
  );
  add(
    ({ url, request }) =>
      request.mode === 'navigate' && `${url.href}/`.startsWith(BASE),
    ({ request }) => pageOrShell(request),
  );
  // A declared route may have taken the page, and have no copy of this address.
  router.setCatchHandler(async ({ request }) =>
    request.mode === 'navigate' ? pageOrShell(request) : Response.error(),
  );
  return router;
}

/** Refreshes the copies with which the shell starts offline. */
export async function keepShell() {
  const cache = await caches.open(cacheNamed('shell'));
  await cache.addAll(SHELL_FILES);
}
