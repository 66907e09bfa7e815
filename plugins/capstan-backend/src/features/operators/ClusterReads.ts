import {
  readObject,
  type MirrorService,
  type Reading,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { listAt, stringAt } from '@capstan-gitops/core';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';

const PARALLEL_READS_PER_CLUSTER = 6;
const MAX_QUEUED_PER_CLUSTER = 300;
const MAX_CACHED_CHARACTERS = 16 * 1024 * 1024;
const MIN_ENTRY_SIZE = 2048;
const FAILURE_LIFE_MS = 3_000;
const PAGE_SIZE = 500;
const MAX_PAGES = 10;

/** For a read whose variant holds the object's version. It never gets old, so expiry only frees memory. */
export const VERSIONED_LIFE_MS = 10 * 60_000;

export interface Read<T> {
  cluster: string;
  path: string;
  /** What else decides the value, such as the version of the object. */
  variant?: string;
  lifeMs: number;
  /** Must be the same for every read of this path and variant. */
  project(raw: unknown): T;
}

const keyOf = ({ cluster, path, variant }: Read<unknown>) =>
  JSON.stringify([cluster, path, variant]);

/** On-demand reads of clusters: bounded, cached, and shared by all who ask. */
export class ClusterReads {
  readonly #cache = new LRUCache<string, Reading<unknown>>({
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: it => Math.max(JSON.stringify(it).length, MIN_ENTRY_SIZE),
  });
  readonly #running = new Map<string, Promise<Reading<unknown>>>();
  readonly #limits = new Map<string, pLimit.Limit>();

  constructor(private readonly mirror: MirrorService) {}

  object<T>(read: Read<T>): Promise<Reading<T>> {
    const { cluster, path, project } = read;
    return this.#shared(read, () =>
      readObject(this.mirror, cluster, path, project),
    );
  }

  /** The cached answer, if there is one. */
  cached<T>(read: Read<T>): Reading<T> | undefined {
    return this.#cache.get(keyOf(read)) as Reading<T> | undefined;
  }

  /** `project` is given each item. */
  list<T>(read: Read<T | undefined>): Promise<Reading<T[]>> {
    return this.#shared(read, async () => {
      const items: T[] = [];
      const query = new URLSearchParams({ limit: String(PAGE_SIZE) });
      for (let pages = 0; pages < MAX_PAGES; pages++) {
        const path = `${read.path}?${query}`;
        const page = await readObject(this.mirror, read.cluster, path, raw => ({
          items: listAt(raw, 'items').flatMap(it => read.project(it) ?? []),
          next: stringAt(raw, 'metadata', 'continue'),
        }));
        if (!page.ok) return page;
        items.push(...(page.value.items as T[]));
        if (!page.value.next) return { ok: true, value: items };
        query.set('continue', page.value.next);
      }
      const reason = `The namespace has more than ${PAGE_SIZE * MAX_PAGES} of them`;
      return { ok: false, status: 413, reason };
    });
  }

  async #shared<T>(
    read: Read<unknown>,
    load: () => Promise<Reading<T>>,
  ): Promise<Reading<T>> {
    const { cluster, lifeMs } = read;
    const key = keyOf(read);
    const known = this.#cache.get(key) ?? this.#running.get(key);
    if (known) return known as Reading<T> | Promise<Reading<T>>;

    const limit =
      this.#limits.get(cluster) ?? pLimit(PARALLEL_READS_PER_CLUSTER);
    this.#limits.set(cluster, limit);
    if (limit.pendingCount >= MAX_QUEUED_PER_CLUSTER)
      return { ok: false, status: 429, reason: 'Too many reads are waiting' };
    const running = limit(load);
    this.#running.set(key, running);
    const reading = await running.finally(() => this.#running.delete(key));
    const isLasting = reading.ok || reading.status === 413;
    const ttl = isLasting ? lifeMs : FAILURE_LIFE_MS;
    this.#cache.set(key, reading, { ttl });
    return reading;
  }
}
