import {
  ANNOTATION_LOCATION,
  ANNOTATION_ORIGIN_LOCATION,
  type Entity,
} from '@backstage/catalog-model';
import type { EntityProviderConnection } from '@backstage/plugin-catalog-node';
import { ANNOTATION_REVISION } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { LeaderLease } from '@capstan-gitops/backstage-plugin-capstan-node';
import { stableJson } from '@capstan-gitops/core';
import { ORIGIN, refreshKeyOf } from '../origin';
import { sha256 } from '../store/JsonTable';
import type { Tables } from '../store/tables';
import type { CatalogView, Holding } from './CatalogView';
import type { DesiredEntity } from './Contribution';

/** Stands in the ledger for a write or removal that may not have finished. */
const UNFINISHED = '';

export interface EntityWriterOptions {
  connection: EntityProviderConnection;
  view: CatalogView;
  lease: LeaderLease;
  ledger: Tables['ledger'];
  wanted(entityRef: string): DesiredEntity | undefined;
  isUndecided(entityRef: string): boolean;
  onRemoved?(entityRefs: string[]): void;
  /** The settings that the processor applies. When they change, every entity is processed again. */
  processorSettings: unknown;
}

function stamped(entity: Entity, revision: string): Entity {
  const annotations = {
    [ANNOTATION_LOCATION]: ORIGIN,
    ...entity.metadata.annotations,
    [ANNOTATION_ORIGIN_LOCATION]: ORIGIN,
    [ANNOTATION_REVISION]: revision,
  };
  // The copy drops undefined fields, which the catalog's hash would otherwise see.
  return JSON.parse(
    JSON.stringify({
      ...entity,
      metadata: { ...entity.metadata, annotations },
    }),
  ) as Entity;
}

/** The refs on which the catalog is behind the ledger. */
export interface Lag {
  missing: string[];
  outdated: string[];
}

interface Change {
  ref: string;
  revision: string;
  wanted?: DesiredEntity;
}

/**
 * Brings the catalog to what is wanted, ref by ref. Entities are emitted without
 * a location key, so any registered location takes them over.
 */
export class EntityWriter {
  static async load(options: EntityWriterOptions): Promise<EntityWriter> {
    const records = [...(await options.ledger.all())];
    return new EntityWriter(
      options,
      new Map(
        records.map(([ref, { revision }]) => [ref, revision ?? UNFINISHED]),
      ),
    );
  }

  /** The refs under which the catalog was last seen to hold Capstan's own entity. */
  readonly #provided = new Set<string>();

  private constructor(
    private readonly options: EntityWriterOptions,
    private readonly revisions: Map<string, string>,
  ) {}

  /** Every ref in the ledger. */
  refs(): string[] {
    return [...this.revisions.keys()];
  }

  /** Writes the refs whose wanted state is not the one last written, and returns them. */
  async write(refs: string[]): Promise<string[]> {
    const changes = this.#changesOf(refs).filter(({ ref, wanted, revision }) =>
      wanted ? this.revisions.get(ref) !== revision : this.revisions.has(ref),
    );
    if (changes.length === 0) return [];
    const written = changes
      .filter(change => change.wanted)
      .map(change => change.ref);
    const holdings = await this.options.view.holdings(
      changes.map(({ ref }) => ref),
    );
    await this.#apply(changes, holdings);
    return written;
  }

  /**
   * Writes again what the catalog lacks or holds in another version: it remembers no
   * entity that lost to another source, and can process two versions out of order.
   * `choose` says which of those are due. Returns all of them.
   */
  async repair(refs: string[], choose: (lag: Lag) => string[]): Promise<Lag> {
    const holdings = await this.options.view.holdings(refs);
    for (const ref of refs) {
      if (holdings.get(ref)?.isOurs) this.#provided.add(ref);
      else this.#provided.delete(ref);
    }
    const missing = refs.filter(
      ref => !holdings.has(ref) && this.options.wanted(ref)?.entity,
    );
    const outdated = refs.filter(ref => {
      const holding = holdings.get(ref);
      const isOurConcern =
        holding && (holding.isOurs || this.options.wanted(ref)?.facts);
      return isOurConcern && holding.revision !== this.revisions.get(ref);
    });
    const due = choose({ missing, outdated });
    if (due.length > 0) await this.#apply(this.#changesOf(due), holdings);
    return { missing, outdated };
  }

  /** The refs whose last write has yet to appear in the catalog. */
  async lagging(refs: string[]): Promise<string[]> {
    const { missing, outdated } = await this.repair(refs, () => []);
    return [...missing, ...outdated];
  }

  /**
   * Removes what the catalog holds for Capstan and the ledger does not know. A
   * writer that was frozen and replaced can still add such an entity as it thaws.
   */
  async removeStrays(): Promise<void> {
    const { view } = this.options;
    if ((await view.countProvided()) === this.#provided.size) return;
    const refs = await view.providedRefs();
    const strays = this.#changesOf(
      refs.filter(ref => !this.revisions.has(ref)),
    ).filter(({ wanted }) => !wanted);
    if (strays.length === 0) return;
    await this.#apply(strays, await view.holdings(strays.map(it => it.ref)));
  }

  #changesOf(refs: string[]): Change[] {
    const { isUndecided, processorSettings } = this.options;
    return refs
      .filter(ref => !isUndecided(ref))
      .map(ref => {
        const wanted = this.options.wanted(ref);
        const revision = wanted
          ? sha256(stableJson([wanted, processorSettings])).slice(0, 16)
          : UNFINISHED;
        return { ref, wanted, revision };
      });
  }

  // The ledger is written first and cleared last, so that a crash in between
  // leaves no entity that it does not know of.
  async #apply(
    changes: Change[],
    holdings: Map<string, Holding>,
  ): Promise<void> {
    const { connection, lease, ledger } = this.options;
    const hadRecord = new Set(
      changes.map(({ ref }) => ref).filter(ref => this.revisions.has(ref)),
    );
    for (const { ref } of changes) this.revisions.set(ref, UNFINISHED);
    await lease.transaction(tx =>
      ledger.write(
        tx,
        changes.map(({ ref, wanted, revision }) => [
          ref,
          wanted ? { revision, facts: wanted.facts } : {},
        ]),
      ),
    );

    const added = changes.flatMap(({ ref, wanted, revision }) =>
      // An unkeyed entity of another provider would be overwritten, so the holder is asked first.
      wanted?.entity && holdings.get(ref)?.isOurs !== false
        ? [{ entity: stamped(wanted.entity, revision) }]
        : [],
    );
    const removed = changes
      .filter(({ wanted }) => !wanted?.entity)
      .map(({ ref }) => ({ entityRef: ref }));
    if (added.length + removed.length > 0)
      await connection.applyMutation({ type: 'delta', added, removed });
    this.options.onRemoved?.(
      removed.map(it => it.entityRef).filter(ref => holdings.get(ref)?.isOurs),
    );
    const stale = changes.filter(
      ({ ref }) => holdings.has(ref) || hadRecord.has(ref),
    );
    if (stale.length > 0)
      await connection.refresh({
        keys: stale.map(({ ref }) => refreshKeyOf(ref)),
      });

    const gone = changes.filter(({ wanted }) => !wanted);
    if (gone.length > 0)
      await lease.transaction(tx =>
        ledger.write(
          tx,
          gone.map(({ ref }) => [ref, undefined]),
        ),
      );
    for (const { ref, wanted, revision } of changes) {
      if (wanted) this.revisions.set(ref, revision);
      else this.revisions.delete(ref);
      if (!wanted?.entity) this.#provided.delete(ref);
    }
  }
}
