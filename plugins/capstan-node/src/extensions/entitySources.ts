import {
  createExtensionPoint,
  type LoggerService,
} from '@backstage/backend-plugin-api';
import type { Entity } from '@backstage/catalog-model';
import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  AssignedName,
  ComponentIndex,
  KubeObject,
  NameKnowledge,
  NameRequest,
  NameAssignment,
  Relation,
} from '@capstan-gitops/core';
import type { FollowOptions, KindFollower } from '../lastKnown/KindFollower';
import type { LastKnownStore } from '../lastKnown/LastKnownStore';
import type { LastKnownOptions, StoredMap } from '../lastKnown/types';

/**
 * What a source wants in the catalog under one entity ref.
 *
 * @public
 */
export interface DesiredEntity<TFacts = unknown> {
  /** Provided unless something else has registered the ref. */
  entity?: Entity;
  /** Set if the entity is only a fallback, which any other source's entity beats. */
  isFallback?: boolean;
  /** JSON that the source's `applyFacts` puts on the entity, whoever provides it. */
  facts?: TFacts;
}

/**
 * A source's work on the leader. An entity that no source wants is removed, so a
 * planner must start from what it has stored, and not from an empty mirror.
 *
 * @public
 */
export interface EntityPlanner<TFacts = unknown> {
  /**
   * Runs before every write, whoever asked for it, so it must be quick when nothing
   * has changed. It calls `touch` with each ref whose `get` may have changed.
   */
  plan(touch: (entityRef: string) => void): Promise<void>;
  get(entityRef: string): DesiredEntity<TFacts> | undefined;
  /** While true, the catalog keeps what it has under the ref. */
  isUndecided?(entityRef: string): boolean;
  stop?(): void;
}

/**
 * Says which team has an entity name, and notices when an answer changes.
 *
 * @public
 */
export interface EntityNames {
  /**
   * Gives each object the name that it asks for or, if another team has that,
   * `NAME-OWNER`. The names are reserved until a later call leaves them out.
   */
  assign(requests: NameRequest[]): Promise<AssignedName[]>;
  /** The names whose answers are out of date. If there are any, assign or decide again. */
  changedRefs(): Promise<string[]>;
  /**
   * For a source with naming rules of its own. Runs `decide`, which must change
   * nothing, until the catalog has answered all that it asks.
   *
   * @param refs - The names whose earlier answers this replaces. Default: all.
   */
  decide<T>(decide: (names: NameKnowledge) => T, refs?: string[]): Promise<T>;
  /** Replaces the names that the source keeps from other teams. Returns whether any changed. */
  reserve(names: ReadonlyMap<string, NameAssignment>): boolean;
}

/** @public */
export interface WatchNamesOptions {
  /** Counts the source's own reserved names as taken, like those of any other source. */
  includeOwn?: boolean;
  /** Kubernetes namespaces whose workloads may take over one of the source's names. */
  trustedNamespaces?(name: NameAssignment): string[];
}

/**
 * The workloads' components, under the names that they have in the catalog.
 *
 * @public
 */
export interface CatalogComponents {
  readonly index: ComponentIndex;
  /** Whether the cluster's first workloads and Namespaces have yet to reach the index. */
  isListing(cluster: string): boolean;
  /** Calls the listener, before the source's `plan`, for each component that may have changed. */
  onChange(listener: (entityRef: string) => void): void;
}

/**
 * What Capstan gives a source on the leader. All that it hands out is stopped with the source.
 *
 * @public
 */
export interface EntitySourceContext {
  logger: LoggerService;
  components: CatalogComponents;
  /** Asks for a `plan` within this time. */
  requestPlan(withinMs?: number): void;
  /**
   * Loads one of the source's maps from the catalog's database. With `offHeap`, values
   * are held compressed, outside the heap, and `get` gives a new copy.
   */
  openMap<T>(
    name: string,
    options?: { offHeap?: boolean },
  ): Promise<StoredMap<T>>;
  /** Puts a map under the outage, grace and hold rules. */
  lastKnown<T>(
    stored: StoredMap<T>,
    options: LastKnownOptions<T>,
  ): LastKnownStore<T>;
  /** Keeps a last-known store current from mirrored kinds. */
  follow<O extends KubeObject, T extends { object: ObjectRef }>(
    store: LastKnownStore<T>,
    options: FollowOptions<O, T>,
  ): KindFollower<O, T>;
  watchNames(options?: WatchNamesOptions): EntityNames;
  /** Why the catalog would refuse the entity, if it would. */
  validate(entity: Entity): Promise<string | undefined>;
}

/**
 * Says which entities, and which facts about entities, should be in the catalog.
 *
 * @public
 */
export interface EntitySource<TFacts = unknown> {
  /** Lower-case letters, digits and dashes. Stored data is filed under it, so it must not change. */
  readonly id: string;
  /** Called each time that this replica becomes the leader. */
  start(context: EntitySourceContext): Promise<EntityPlanner<TFacts>>;
  /** The entity kinds that `applyFacts` is called for, in lower case. */
  readonly factKinds?: readonly string[];
  /**
   * Runs in the catalog's processor, on any replica, so it must use only its arguments.
   * It is also called without facts, to remove any that an entity claims for itself.
   *
   * @param allFacts - Every source's facts about the entity, by id.
   */
  applyFacts?(
    entity: Entity,
    facts: TFacts | undefined,
    allFacts: Readonly<Record<string, unknown>>,
  ): { entity: Entity; relations?: Relation[] };
}

/** @public */
export interface CapstanEntitySourcesExtensionPoint {
  addEntitySource<TFacts>(source: EntitySource<TFacts>): void;
}

/**
 * Lets a module of the `catalog` plugin add entities and facts through Capstan's writer.
 *
 * @public
 */
export const capstanEntitySourcesExtensionPoint =
  createExtensionPoint<CapstanEntitySourcesExtensionPoint>({
    id: 'capstan.entity-sources',
  });
