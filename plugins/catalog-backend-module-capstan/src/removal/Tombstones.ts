import type { StoredMap } from '@capstan-gitops/backstage-plugin-capstan-node';

const KEEP_MS = 60 * 60_000;
const PRUNE_EVERY_MS = 60_000;

export interface Tombstone {
  createdAt: string;
  goneAt: number;
}

/** The creation times of objects that were removed lately. The older object wins a conflict. */
export class Tombstones {
  #prunedAt = -Infinity;

  constructor(private readonly stored: StoredMap<Tombstone>) {}

  add(key: string, createdAt: string): void {
    this.stored.set(key, { createdAt, goneAt: Date.now() });
    this.#prune();
  }

  take(key: string): string | undefined {
    const tombstone = this.stored.values.get(key);
    if (!tombstone) return undefined;
    this.stored.set(key, undefined);
    const isRecent = Date.now() - tombstone.goneAt < KEEP_MS;
    return isRecent ? tombstone.createdAt : undefined;
  }

  #prune(): void {
    const now = Date.now();
    if (now - this.#prunedAt < PRUNE_EVERY_MS) return;
    this.#prunedAt = now;
    for (const [key, { goneAt }] of this.stored.values)
      if (now - goneAt >= KEEP_MS) this.stored.set(key, undefined);
  }
}
