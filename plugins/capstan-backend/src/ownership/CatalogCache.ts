import { LRUCache } from 'lru-cache';

const MIN_TTL_MS = 1_000;
const MAX_TTL_MS = 30_000;
const TTL_PER_ENTITY_MS = 2;
const MAX_KEYS = 200;

interface Cached<T> {
  value: T;
  /** Until then, a caller gets the expired value while it is loaded again. */
  usableUntil: number;
}

/**
 * A short cache of what was read from the catalog. A small read is nearly always
 * fresh. A large one is kept longer, and is renewed in the background.
 */
export class CatalogCache<T> {
  readonly #cache = new LRUCache<string, Cached<T>, () => Promise<T>>({
    max: MAX_KEYS,
    ttl: MIN_TTL_MS,
    ttlResolution: 0,
    ignoreFetchAbort: true,
    // If loads keep failing, the value soon gets too old and callers see the error.
    noDeleteOnFetchRejection: true,
    fetchMethod: async (_key, _expired, { context: load, options }) => {
      const value = await load();
      const ttl = Math.min(this.sizeOf(value) * TTL_PER_ENTITY_MS, MAX_TTL_MS);
      options.ttl = Math.max(ttl, MIN_TTL_MS);
      return { value, usableUntil: performance.now() + 2 * ttl };
    },
  });

  /** @param sizeOf - Roughly how many entities were read for a value. */
  constructor(private readonly sizeOf: (value: T) => number = () => 0) {}

  async get(load: () => Promise<T>, key = ''): Promise<T> {
    const held = this.#cache.peek(key, { allowStale: true });
    const allowStale = performance.now() < (held?.usableUntil ?? 0);
    const options = { allowStale, context: load };
    return (await this.#cache.forceFetch(key, options)).value;
  }
}
