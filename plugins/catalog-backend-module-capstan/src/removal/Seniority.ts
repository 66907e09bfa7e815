import type { StoredMap } from '../store/StoredMap';
import type { Tombstone } from '../store/tables';

const MEMORY_MS = 60 * 60_000;
const PRUNE_EVERY_MS = 60_000;

/** Lets an object that is created again keep the age by which it wins conflicts. */
export class Seniority {
  #prunedAt = -Infinity;

  constructor(private readonly tombstones: StoredMap<Tombstone>) {}

  /** The creation time that counts, given the object's own and the one that is stored. */
  of(key: string, createdAt: string, stored: string | undefined): string {
    const tombstone = this.tombstones.values.get(key);
    if (tombstone) this.tombstones.set(key, undefined);
    const isRecent = tombstone && Date.now() - tombstone.goneAt < MEMORY_MS;
    const earlier = stored ?? (isRecent ? tombstone.createdAt : undefined);
    return earlier && earlier < createdAt ? earlier : createdAt;
  }

  bury(key: string, createdAt: string): void {
    const now = Date.now();
    this.tombstones.set(key, { createdAt, goneAt: now });
    if (now - this.#prunedAt < PRUNE_EVERY_MS) return;
    this.#prunedAt = now;
    for (const [old, { goneAt }] of this.tombstones.values)
      if (now - goneAt >= MEMORY_MS) this.tombstones.set(old, undefined);
  }
}
