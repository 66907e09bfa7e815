import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { LeaderLease } from '@capstan-gitops/backstage-plugin-capstan-node';
import { objectKey } from '@capstan-gitops/core';
import type { Knex } from 'knex';
import { hash, randomUUID } from 'node:crypto';

const TABLE = 'capstan_episodes';

interface NotificationRow {
  key_hash: string;
  /** The workload's ObjectRef, as JSON. */
  object: string;
  /** The hash of the alert's id. */
  episode_hash: string;
  /** The notification's scope, until it is known to be delivered. */
  pending_scope: string | null;
}

const hashOf = (text: string) => hash('sha256', text);

const objectIn = (row: NotificationRow): ObjectRef => JSON.parse(row.object);

/** The notifications of alerts that have not ended, sent or being sent. Only the leader changes them. */
export class SentNotifications {
  /** By the workload's key. */
  readonly #sent = new Map<string, NotificationRow>();

  private constructor(private readonly lease: LeaderLease) {}

  static async load(
    knex: Knex,
    lease: LeaderLease,
  ): Promise<SentNotifications> {
    const loaded = new SentNotifications(lease);
    for (const row of await knex<NotificationRow>(TABLE).select())
      loaded.#sent.set(objectKey(objectIn(row)), row);
    return loaded;
  }

  objects(): ObjectRef[] {
    return Array.from(this.#sent.values(), objectIn);
  }

  /** Whether the alert's notification was delivered or, without an id, whether the workload has any. */
  has(object: ObjectRef, id?: string): boolean {
    const sent = this.#sent.get(objectKey(object));
    if (!sent || !id) return sent !== undefined;
    return sent.episode_hash === hashOf(id) && !sent.pending_scope;
  }

  /**
   * Calls `deliver` with a scope that stays the same, whichever replica tries again,
   * until it has succeeded. Backstage keeps one notification for each scope.
   */
  async send(
    object: ObjectRef,
    id: string,
    deliver: (scope: string) => Promise<boolean>,
  ): Promise<void> {
    const key = objectKey(object);
    const row = {
      key_hash: hashOf(key),
      object: JSON.stringify(object),
      episode_hash: hashOf(id),
    };
    const earlier = this.#sent.get(key);
    const isRetry = earlier?.episode_hash === row.episode_hash;
    const scope = (isRetry && earlier.pending_scope) || randomUUID();
    // Written on each try, as that also checks the lease.
    await this.#store(key, { ...row, pending_scope: scope });
    if (await deliver(scope))
      await this.#store(key, { ...row, pending_scope: null });
  }

  async #store(key: string, row: NotificationRow): Promise<void> {
    await this.lease.transaction(async tx => {
      await tx(TABLE).insert(row).onConflict('key_hash').merge();
    });
    this.#sent.set(key, row);
  }

  async forget(object: ObjectRef): Promise<void> {
    const key = objectKey(object);
    if (!this.#sent.has(key)) return;
    const row = { key_hash: hashOf(key) };
    await this.lease.transaction(async tx => tx(TABLE).where(row).delete());
    this.#sent.delete(key);
  }
}
