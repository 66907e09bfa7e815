import {
  ANNOTATION_LOCATION,
  ANNOTATION_ORIGIN_LOCATION,
  type Entity,
} from '@backstage/catalog-model';
import type { EntityProviderConnection } from '@backstage/plugin-catalog-node';
import {
  ANNOTATION_RESTORED,
  ANNOTATION_REVISION,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  OffHeapMap,
  type LeaderLease,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  ORIGIN,
  stableJson,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import { createHash } from 'node:crypto';
import { refreshKeyOf } from '../providerNames';
import type { Tables, LedgerRecord } from '../store/tables';
import type { CatalogEntry, CatalogView } from './CatalogView';

/** The revision of a write or removal that may not have finished. */
const UNFINISHED = '';

/** What all sources together want under one ref. */
export interface MergedEntity {
  entity?: Entity;
  /** The id of the source that provides the entity. */
  source?: string;
  /** By the id of their source. */
  facts?: Record<string, unknown>;
}

export interface EntityWriterOptions {
  connection: EntityProviderConnection;
  lease: LeaderLease;
  view: CatalogView;
  ledger: Tables['ledger'];
  desired: {
    get(entityRef: string): MergedEntity | undefined;
    resolve(refs: string[]): Promise<Map<string, MergedEntity | undefined>>;
  };
  /** Called when the catalog has been asked to process these refs. */
  onQueued?(entityRefs: string[]): Promise<void>;
  onRemoved?(entityRefs: string[]): void;
  /** For the entities that someone has deleted from the catalog. */
  restorations?: {
    unqueuedAmong(entityRefs: string[]): Promise<string[]>;
    onRestored(entityRefs: string[]): void;
  };
  processorSettings: unknown;
}

export function stamped(
  entity: Entity,
  revision: string,
  restoredAt?: string,
): Entity {
  const annotations = {
    [ANNOTATION_LOCATION]: ORIGIN,
    ...entity.metadata.annotations,
    [ANNOTATION_ORIGIN_LOCATION]: ORIGIN,
    [ANNOTATION_REVISION]: revision,
    [ANNOTATION_RESTORED]: restoredAt,
  };
  const metadata = { ...entity.metadata, annotations };
  // The copy drops undefined fields, which the catalog's hash would otherwise see.
  return JSON.parse(JSON.stringify({ ...entity, metadata })) as Entity;
}

/** A change in how this is computed would rewrite every entity. */
export function revisionOf({ entity, facts }: MergedEntity, settings: unknown) {
  const json = stableJson([{ entity, facts }, settings]);
  return createHash('sha256').update(json).digest().toString('hex', 0, 8);
}

/** The settings that the processor applies. When they change, every entity is processed again. */
export const processorSettingsOf = (settings: WorkloadSettings) => [
  settings.annotationPrefix,
  settings.claims,
  settings.environments,
];

/** The refs on which the catalog is behind the ledger. */
export interface Lag {
  missing: string[];
  outdated: string[];
}

interface Change {
  ref: string;
  revision: string;
  desired?: MergedEntity;
}

/**
 * Brings the catalog to the desired state, ref by ref. Entities are emitted without
 * a location key, so any registered location takes them over.
 */
export class EntityWriter {
  static async load(options: EntityWriterOptions): Promise<EntityWriter> {
    const revisions = new OffHeapMap<string>();
    await options.ledger.forEach((ref, { revision }) =>
      revisions.set(ref, revision ?? UNFINISHED),
    );
    return new EntityWriter(options, revisions);
  }

  /** The ledger's refs under which the catalog was not last seen to hold Capstan's own entity. */
  readonly #notProvided = new OffHeapMap<true>();

  /** When each entity that had been deleted was put back. This leader's later writes keep saying so. */
  readonly #restoredAt = new Map<string, string>();

  private constructor(
    private readonly options: EntityWriterOptions,
    private readonly revisions: OffHeapMap<string>,
  ) {
    for (const ref of revisions.keys()) this.#notProvided.set(ref, true);
  }

  /** Every ref in the ledger. */
  refs(): string[] {
    return [...this.revisions.keys()];
  }

  /** Writes the refs whose desired state is not the one last written, and returns them. */
  async write(refs: string[]): Promise<string[]> {
    const changes = (await this.#changesOf(refs)).filter(
      ({ ref, desired, revision }) =>
        desired
          ? this.revisions.get(ref) !== revision
          : this.revisions.has(ref),
    );
    if (changes.length === 0) return [];
    const entries = await this.options.view.lookUp(changes.map(it => it.ref));
    await this.#apply(changes, entries);
    return changes.filter(it => it.desired).map(it => it.ref);
  }

  /**
   * Writes again what the catalog lacks or holds in another version: it remembers no
   * entity that lost to another provider, and can process two versions out of order.
   * `choose` says which of those refs to write now. Returns all of them.
   */
  async repair(refs: string[], choose: (lag: Lag) => string[]): Promise<Lag> {
    const { desired, view } = this.options;
    const entries = await view.lookUp(refs);
    for (const ref of refs) {
      if (entries.get(ref)?.isOurs) this.#notProvided.delete(ref);
      else if (this.revisions.has(ref)) this.#notProvided.set(ref, true);
    }
    const missing = refs.filter(
      ref => !entries.has(ref) && desired.get(ref)?.entity,
    );
    const outdated = refs.filter(ref => {
      const entry = entries.get(ref);
      if (!entry || entry.revision === this.revisions.get(ref)) return false;
      return entry.isOurs || desired.get(ref)?.facts;
    });
    const due = await this.#changesOf(choose({ missing, outdated }));
    if (due.length > 0) await this.#apply(due, entries);
    return { missing, outdated };
  }

  /** The refs whose last write has yet to appear in the catalog. */
  async lagging(refs: string[]): Promise<string[]> {
    const { missing, outdated } = await this.repair(refs, () => []);
    return [...missing, ...outdated];
  }

  /**
   * Removes what the catalog holds for Capstan and the ledger does not know. A
   * leader that was frozen and replaced can still add such an entity when it resumes.
   */
  async removeStrays(): Promise<void> {
    const { view } = this.options;
    const expected = this.revisions.size - this.#notProvided.size;
    if ((await view.countProvided()) === expected) return;
    const unknown: string[] = [];
    for await (const refs of view.providedRefs())
      unknown.push(...refs.filter(ref => !this.revisions.has(ref)));
    const strays = (await this.#changesOf(unknown)).filter(it => !it.desired);
    if (strays.length === 0) return;
    await this.#apply(strays, await view.lookUp(strays.map(it => it.ref)));
  }

  /** Notes the entities that were given to the catalog before, and that it neither holds nor has queued. */
  async #noteDeleted(changes: Change[], entries: Map<string, CatalogEntry>) {
    const { restorations } = this.options;
    const wasGiven = ({ ref, revision }: Change) =>
      this.revisions.get(ref) === revision ||
      (this.revisions.has(ref) && !this.#notProvided.has(ref));
    const missing = changes
      .filter(it => it.desired?.entity && !entries.has(it.ref) && wasGiven(it))
      .map(it => it.ref);
    if (!restorations || missing.length === 0) return;
    const deleted = await restorations.unqueuedAmong(missing);
    const now = new Date().toISOString();
    for (const ref of deleted) this.#restoredAt.set(ref, now);
    restorations.onRestored(deleted);
  }

  async #changesOf(refs: string[]): Promise<Change[]> {
    const { processorSettings } = this.options;
    const resolved = await this.options.desired.resolve(refs);
    return Array.from(resolved, ([ref, desired]) => ({
      ref,
      desired,
      revision: desired ? revisionOf(desired, processorSettings) : UNFINISHED,
    }));
  }

  // The ledger is written first and cleared last, so that a crash in between
  // leaves no entity that the ledger does not know.
  async #apply(
    changes: Change[],
    entries: Map<string, CatalogEntry>,
  ): Promise<void> {
    const { connection, lease, ledger, onQueued, onRemoved } = this.options;
    await this.#noteDeleted(changes, entries);
    const record = (rows: [string, LedgerRecord | undefined][]) =>
      lease.transaction(tx => ledger.write(tx, rows));
    const stale = changes
      .map(({ ref }) => ref)
      .filter(ref => entries.has(ref) || this.revisions.has(ref));
    for (const { ref, desired } of changes) {
      if (!this.revisions.has(ref) || !desired?.entity)
        this.#notProvided.set(ref, true);
      this.revisions.set(ref, UNFINISHED);
    }
    await record(
      changes.map(({ ref, desired, revision }) => [
        ref,
        desired
          ? { revision, facts: desired.facts, source: desired.source ?? null }
          : {},
      ]),
    );

    const added = changes.flatMap(({ ref, desired, revision }) =>
      // Another provider's entity without a location key would be overwritten.
      desired?.entity && entries.get(ref)?.isOurs !== false
        ? [
            {
              entity: stamped(
                desired.entity,
                revision,
                this.#restoredAt.get(ref),
              ),
            },
          ]
        : [],
    );
    const removed = changes
      .filter(({ desired }) => !desired?.entity)
      .map(({ ref }) => ({ entityRef: ref }));
    if (added.length + removed.length > 0)
      await connection.applyMutation({ type: 'delta', added, removed });
    onRemoved?.(
      removed.map(it => it.entityRef).filter(ref => entries.get(ref)?.isOurs),
    );
    if (stale.length > 0)
      await connection.refresh({ keys: stale.map(refreshKeyOf) });
    await onQueued?.(changes.map(({ ref }) => ref));

    const gone = changes.filter(({ desired }) => !desired);
    if (gone.length > 0) await record(gone.map(({ ref }) => [ref, undefined]));
    for (const { ref, desired, revision } of changes) {
      if (desired) this.revisions.set(ref, revision);
      else {
        this.revisions.delete(ref);
        this.#notProvided.delete(ref);
        this.#restoredAt.delete(ref);
      }
    }
  }
}
