import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { LeaderLease } from '@capstan-gitops/backstage-plugin-capstan-node';
import { objectKey, type Alert } from '@capstan-gitops/core';
import type { Knex } from 'knex';
import { hash, randomUUID } from 'node:crypto';
import type { Address } from './message';

const TABLE = 'capstan_episodes';
const MAX_TOLD = 20;

interface NotificationRow {
  key_hash: string;
  /** The Subject, as JSON. */
  object: string;
  /** The hash of the last alert's `plainId`. */
  episode_hash: string;
  /** The notification's scope, until it is known to be delivered. */
  pending_scope: string | null;
  /** The Notice, as JSON. Rows that were written before notifications were resolved have none. */
  notice: string | null;
}

/** A workload, an instance or, with the `audience` that is told of it, an object that stops a delivery. */
export type Subject = ObjectRef & { audience?: string; isInstance?: true };

export const subjectKey = (subject: Subject) =>
  [objectKey(subject), subject.audience, subject.isInstance && 'instance']
    .filter(Boolean)
    .join(' ');

type Telling = Pick<Alert, 'id' | 'plainId'> & {
  type: Notice['type'];
  covers: readonly string[];
};

/** What the owner's inbox says of a subject. */
export interface Notice extends Address {
  scope: string;
  type: Alert['type'] | 'undelivered';
  /** The hashes of the ids of the alerts that are no news. */
  told: string[];
}

const hashOf = (text: string) => hash('sha256', text);

const objectIn = (row: NotificationRow): Subject => JSON.parse(row.object);

const noticeIn = (row?: NotificationRow): Notice | undefined =>
  row?.notice ? JSON.parse(row.notice) : undefined;

/** The notifications of alerts that have not ended, sent or being sent. Only the leader changes them. */
export class SentNotifications {
  /** By `subjectKey`. */
  readonly #sent = new Map<string, NotificationRow>();

  private constructor(private readonly lease: LeaderLease) {}

  static async load(
    knex: Knex,
    lease: LeaderLease,
  ): Promise<SentNotifications> {
    const loaded = new SentNotifications(lease);
    for (const row of await knex<NotificationRow>(TABLE).select())
      loaded.#sent.set(subjectKey(objectIn(row)), row);
    return loaded;
  }

  /** The workloads. */
  objects(): ObjectRef[] {
    return this.#subjects().filter(it => !it.audience && !it.isInstance);
  }

  instances(): Subject[] {
    return this.#subjects().filter(it => it.isInstance);
  }

  /** The objects that stop a delivery. */
  causes(): Subject[] {
    return this.#subjects().filter(it => it.audience);
  }

  has(object: Subject): boolean {
    return this.#sent.has(subjectKey(object));
  }

  noticeOf(object: Subject): Notice | undefined {
    return noticeIn(this.#sent.get(subjectKey(object)));
  }

  /** Whether the alert, or one that covers it, is known to be delivered. */
  hasTold(object: Subject, { id, plainId }: Telling): boolean {
    const row = this.#sent.get(subjectKey(object));
    if (!row) return false;
    const notice = noticeIn(row);
    if (notice) return notice.told.includes(hashOf(id));
    return !row.pending_scope && row.episode_hash === hashOf(plainId);
  }

  /**
   * Calls `deliver` with a scope that stays the same until the workload is forgotten,
   * whichever replica tries again. Backstage keeps one notification for each scope.
   */
  async send(
    object: Subject,
    { type, id, covers, plainId }: Telling,
    address: Address,
    deliver: (scope: string) => Promise<boolean>,
  ): Promise<void> {
    const key = subjectKey(object);
    const earlier = this.#sent.get(key);
    const last = noticeIn(earlier);
    const scope = last?.scope ?? earlier?.pending_scope ?? randomUUID();
    const row = {
      key_hash: hashOf(key),
      object: JSON.stringify(object),
      episode_hash: hashOf(plainId),
      notice: earlier?.notice ?? null,
    };
    // Written on each try, as that also checks the lease.
    await this.#store(key, { ...row, pending_scope: scope });
    if (!(await deliver(scope))) return;

    const hasFailedAllAlong = type !== 'waiting' && last?.type !== 'waiting';
    const told = [
      ...(hasFailedAllAlong ? (last?.told ?? []) : []),
      ...[id, ...covers].map(hashOf),
    ].slice(-MAX_TOLD);
    const notice: Notice = { ...address, scope, type, told };
    await this.#store(key, {
      ...row,
      pending_scope: null,
      notice: JSON.stringify(notice),
    });
  }

  /** Records that the notification of `first` has told of another subject too. */
  async join(object: Subject, address: Address, first: Subject): Promise<void> {
    const key = subjectKey(object);
    const row = this.#sent.get(subjectKey(first))!;
    await this.#store(key, {
      ...row,
      key_hash: hashOf(key),
      object: JSON.stringify(object),
      notice: JSON.stringify({ ...noticeIn(row), ...address }),
    });
  }

  /** Whether its notification also stands for a subject that has not been resolved. */
  isShared(object: Subject): boolean {
    const own = this.#sent.get(subjectKey(object));
    const scope = noticeIn(own)?.scope;
    const others = [...this.#sent.values()].filter(it => it !== own);
    return scope !== undefined && others.some(it => it.notice?.includes(scope));
  }

  /** Makes every alert news again, and keeps the notice, which has yet to be resolved. */
  async rearm(object: Subject): Promise<void> {
    const key = subjectKey(object);
    const row = this.#sent.get(key);
    const notice = noticeIn(row);
    if (!row || !notice) return this.forget(object);
    const rearmed = JSON.stringify({ ...notice, told: [] });
    return this.#store(key, { ...row, notice: rearmed });
  }

  /** Forgets the workload once `deliver` has replaced its notice, if it has one. */
  async resolve(
    object: Subject,
    deliver: (notice: Notice) => Promise<boolean>,
  ): Promise<void> {
    const key = subjectKey(object);
    const row = this.#sent.get(key);
    const notice = noticeIn(row);
    if (row && notice) {
      // The write checks the lease. If the outcome stays in doubt, a new failure must be told.
      await this.rearm(object);
      if (!(await deliver(notice))) return;
    }
    await this.forget(object);
  }

  #subjects(): Subject[] {
    return Array.from(this.#sent.values(), objectIn);
  }

  async #store(key: string, row: NotificationRow): Promise<void> {
    await this.lease.transaction(async tx => {
      await tx(TABLE).insert(row).onConflict('key_hash').merge();
    });
    this.#sent.set(key, row);
  }

  private async forget(object: Subject): Promise<void> {
    const key = subjectKey(object);
    if (!this.#sent.has(key)) return;
    const row = { key_hash: hashOf(key) };
    await this.lease.transaction(async tx => tx(TABLE).where(row).delete());
    this.#sent.delete(key);
  }
}
