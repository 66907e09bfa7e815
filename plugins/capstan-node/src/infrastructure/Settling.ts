import { isDeepStrictEqual } from 'node:util';
import type { ComposedObject } from './types';

export const SETTLE_MS = 5_000;

/**
 * The ready instances whose parts have just changed. A controller lists a part before it makes
 * it and deletes it before it drops it, and each kind's watch has a lag of its own.
 */
export class Settling {
  /** By uid. */
  readonly #timers = new Map<string, NodeJS.Timeout>();

  constructor(private readonly onSettled: (uid: string) => void) {}

  has(uid: string): boolean {
    return this.#timers.has(uid);
  }

  noteVersion(before: ComposedObject | undefined, after: ComposedObject): void {
    const hasChanged = before
      ? before.verdict.health !== 'healthy' ||
        !isDeepStrictEqual(before.instance?.parts, after.instance?.parts)
      : Date.now() - Date.parse(after.createdAt) < SETTLE_MS;
    if (hasChanged) this.begin(after);
  }

  begin({ uid, instance, verdict }: ComposedObject): void {
    if (verdict.health !== 'healthy' || !instance?.parts.length) return;
    clearTimeout(this.#timers.get(uid));
    const end = () => {
      this.#timers.delete(uid);
      this.onSettled(uid);
    };
    this.#timers.set(uid, setTimeout(end, SETTLE_MS).unref());
  }

  clear(): void {
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#timers.clear();
  }
}
