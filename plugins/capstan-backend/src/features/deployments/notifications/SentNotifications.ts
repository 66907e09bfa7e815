import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { LeaderLease } from '@capstan-gitops/backstage-plugin-capstan-node';
import { objectKey } from '@capstan-gitops/core';
import type { Knex } from 'knex';
import { createHash, randomUUID } from 'node:crypto';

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

interface Sent {
  object: ObjectRef;
  hash: string;
  pendingScope: string | null;
}

const hashOf = (text: string) =>
  createHash('sha256').update(text).digest('hex');

/** The notifications of alerts that have not ended, sent or being sent. Only the leader changes them. */
export class SentNotifications {
  readonly #sent = new Map<string, Sent>();

  private constructor(private readonly lease: LeaderLease) {}

  static async load(
    knex: Knex,
    lease: LeaderLease,
  ): Promise<SentNotifications> {
    const loaded = new SentNotifications(lease);
    for (const row of await knex<NotificationRow>(TABLE).select()) {
      const object: ObjectRef = JSON.parse(row.object);
      loaded.#sent.set(objectKey(object), {
        object,
        hash: row.episode_hash,
        pendingScope: row.pending_scope,
      });
    }
    return loaded;
  }

  objects(): ObjectRef[] {
    return Array.from(this.#sent.values(), ({ object }) => object);
  }

  /** Whether the alert's notification was delivered or, without an id, whether the workload has any. */
  has(object: ObjectRef, id?: string): boolean {
    const sent = this.#sent.get(objectKey(object));
    if (!sent || !id) return sent !== undefined;
    return sent.hash === hashOf(id) && !sent.pendingScope;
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
    const hash = hashOf(id);
    const earlier = this.#sent.get(key);
    const scope =
      (earlier?.hash === hash && earlier.pendingScope) || randomUUID();
    // Written on each try, as that also checks the lease.
    await this.#store({ object, hash, pendingScope: scope });
    if (await deliver(scope))
      await this.#store({ object, hash, pendingScope: null });
  }

  async #store(sent: Sent): Promise<void> {
    const { object, hash, pendingScope } = sent;
    const key = objectKey(object);
    await this.lease.transaction(async tx => {
      await tx<NotificationRow>(TABLE)
        .insert({
          key_hash: hashOf(key),
          object: JSON.stringify(object),
          episode_hash: hash,
          pending_scope: pendingScope,
        })
        .onConflict('key_hash')
        .merge();
    });
    this.#sent.set(key, sent);
  }

  async forget(object: ObjectRef): Promise<void> {
    const key = objectKey(object);
    if (!this.#sent.has(key)) return;
    await this.lease.transaction(async tx => {
      await tx<NotificationRow>(TABLE)
        .where({ key_hash: hashOf(key) })
        .delete();
    });
    this.#sent.delete(key);
  }
}
