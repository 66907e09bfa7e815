import type { PrecacheEntry } from '@capstan-gitops/core/microfrontends';
import { PrecacheController } from 'workbox-precaching';
import { cacheNamed, underBase, warn } from './scope';

const cacheName = cacheNamed('precache');

/** Workbox stores only during an installation, and would fail a real one for a single entry. */
const INSTALLATION = {
  type: 'install',
  waitUntil: (work: Promise<unknown>) => void work.catch(() => {}),
};

/** Workbox gives up a whole list at its first failure, so each entry gets a list of its own. */
export class Precache {
  private readonly byUrl = new Map<string, PrecacheController>();

  constructor(entries: PrecacheEntry[]) {
    for (const { url, revision } of entries) {
      try {
        const href = underBase(url);
        const controller = new PrecacheController({ cacheName });
        controller.addToCacheList([{ url: href, revision: revision || null }]);
        if (!this.byUrl.has(href)) this.byUrl.set(href, controller);
      } catch (error) {
        warn(`Cannot pre-cache ${url}`)(error);
      }
    }
  }

  has(url: string): boolean {
    return this.byUrl.has(url);
  }

  async match(url: string): Promise<Response | undefined> {
    return this.byUrl.get(url)?.matchPrecache(url);
  }

  /** Fetches what is missing or has a new revision, and drops what is no longer listed. */
  async fill() {
    await Promise.all(
      [...this.byUrl].map(([url, controller]) =>
        controller.install(INSTALLATION).catch(warn(`Cannot pre-cache ${url}`)),
      ),
    );
    const wanted = new Set(
      [...this.byUrl].map(([url, it]) => it.getCacheKeyForURL(url)),
    );
    const cache = await caches.open(cacheName);
    for (const request of await cache.keys()) {
      if (!wanted.has(request.url)) await cache.delete(request);
    }
  }
}
