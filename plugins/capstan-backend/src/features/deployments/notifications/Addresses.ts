import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { isSameJson, objectKey } from '@capstan-gitops/core';
import type { Address } from '../../../notifications/message';
import type { OwnershipIndex } from '../../../ownership/OwnershipIndex';
import { addressOf } from './messages';

const KEPT_MS = 30 * 60_000;

/**
 * Remembers whom to tell of some workloads. Finding out reads the whole
 * catalog, and in a large fleet some delivery is always failing.
 */
export class Addresses {
  /** By the workload's key. `since` is when it was first asked for. */
  #known = new Map<string, { address?: Address; since: number }>();
  #expiresAt = 0;

  /** @param firstRetryMs - How soon to look again for a workload that has no address yet. */
  constructor(
    private readonly ownership: Pick<OwnershipIndex, 'read'>,
    private readonly firstRetryMs: number,
  ) {}

  of(object: ObjectRef): Address | undefined {
    return this.#known.get(objectKey(object))?.address;
  }

  /** Makes `of` answer for these workloads. Returns how soon to call it again. */
  async update(objects: ObjectRef[]): Promise<number> {
    const keys = objects.map(objectKey);
    if (keys.length === 0) {
      this.#known.clear();
      return Infinity;
    }
    const isExpired = performance.now() >= this.#expiresAt;
    if (isExpired || keys.some(key => !this.#known.has(key)))
      await this.#read(keys);
    return this.#expiresAt - performance.now();
  }

  /** Checks an address before it is used. If it has changed, the next `update` reads all again. */
  async isCurrent(object: ObjectRef): Promise<boolean> {
    const row = (await this.ownership.read()).rows.get(objectKey(object));
    const isSame = isSameJson(row && addressOf(row), this.of(object));
    if (!isSame) this.#expiresAt = 0;
    return isSame;
  }

  async #read(keys: string[]): Promise<void> {
    const { rows } = await this.ownership.read();
    const now = performance.now();
    const before = this.#known;
    let keptMs = KEPT_MS;
    this.#known = new Map();
    for (const key of keys) {
      const row = rows.get(key);
      const address = row && addressOf(row);
      const { since = now } = before.get(key) ?? {};
      this.#known.set(key, { address, since });
      // A new workload usually gets its entity within moments, so retries slow down.
      if (!address) keptMs = Math.min(keptMs, now - since + this.firstRetryMs);
    }
    this.#expiresAt = now + keptMs;
  }
}
