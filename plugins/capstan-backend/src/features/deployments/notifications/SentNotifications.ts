import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  Migrations,
  LeaderLease,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { objectKey } from '@capstan-gitops/core';
import type { Knex } from 'knex';
import { createHash, randomUUID } from 'node:crypto';

const TABLE = 'capstan_episodes';

interface EpisodeRow {
  key_hash: string;
  /** The workload's ObjectRef, as JSON. */
  object: string;
  episode_hash: string;
  /** The notification's scope, until it is known to be delivered. */
  pending_scope: string | null;
}

interface Telling {
  object: ObjectRef;
  hash: string;
  pendingScope: string | null;
}

export const episodesMigration: Migrations[string] = {
  async up(knex) {
    await knex.schema.createTable(TABLE, table => {
      table.string('key_hash', 64).primary();
      table.text('object').notNullable();
      table.string('episode_hash', 64).notNullable();
    });
  },
  async down(knex) {
    await knex.schema.dropTable(TABLE);
  },
};

export const pendingScopeMigration: Migrations[string] = {
  async up(knex) {
    await knex.schema.alterTable(TABLE, table => table.string('pending_scope'));
  },
  async down(knex) {
    await knex.schema.alterTable(TABLE, table =>
      table.dropColumn('pending_scope'),
    );
  },
};

const hashOf = (text: string) =>
  createHash('sha256').update(text).digest('hex');

/** The episodes that owners are or have been told of, and that are not over. Only the writer changes them. */
export class SentNotifications {
  readonly #told = new Map<string, Telling>();

  private constructor(private readonly lease: LeaderLease) {}

  static async load(
    knex: Knex,
    lease: LeaderLease,
  ): Promise<SentNotifications> {
    const episodes = new SentNotifications(lease);
    for (const row of await knex<EpisodeRow>(TABLE).select()) {
      const object: ObjectRef = JSON.parse(row.object);
      episodes.#told.set(objectKey(object), {
        object,
        hash: row.episode_hash,
        pendingScope: row.pending_scope,
      });
    }
    return episodes;
  }

  objects(): ObjectRef[] {
    return Array.from(this.#told.values(), ({ object }) => object);
  }

  /** Whether the given episode has been told or, without an id, whether any is known. */
  has(object: ObjectRef, id?: string): boolean {
    const told = this.#told.get(objectKey(object));
    if (!told || !id) return told !== undefined;
    return told.hash === hashOf(id) && !told.pendingScope;
  }

  /**
   * Calls `send` with a scope that stays the same, whichever replica tries again,
   * until it has succeeded. Backstage keeps one notification for each scope.
   */
  async tell(
    object: ObjectRef,
    id: string,
    send: (scope: string) => Promise<boolean>,
  ): Promise<void> {
    const key = objectKey(object);
    const hash = hashOf(id);
    const earlier = this.#told.get(key);
    const scope =
      (earlier?.hash === hash && earlier.pendingScope) || randomUUID();
    // Written on each try, as that also checks the lease.
    await this.#store({ object, hash, pendingScope: scope });
    if (await send(scope))
      await this.#store({ object, hash, pendingScope: null });
  }

  async #store(telling: Telling): Promise<void> {
    const { object, hash, pendingScope } = telling;
    const key = objectKey(object);
    await this.lease.transaction(async tx => {
      await tx<EpisodeRow>(TABLE)
        .insert({
          key_hash: hashOf(key),
          object: JSON.stringify(object),
          episode_hash: hash,
          pending_scope: pendingScope,
        })
        .onConflict('key_hash')
        .merge();
    });
    this.#told.set(key, telling);
  }

  async forget(object: ObjectRef): Promise<void> {
    const key = objectKey(object);
    if (!this.#told.has(key)) return;
    await this.lease.transaction(async tx => {
      await tx<EpisodeRow>(TABLE)
        .where({ key_hash: hashOf(key) })
        .delete();
    });
    this.#told.delete(key);
  }
}
