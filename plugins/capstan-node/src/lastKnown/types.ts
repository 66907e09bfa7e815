import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { KindSpec } from '@capstan-gitops/core';

/**
 * JSON values by key. Changes are saved after the next plan, before anything is
 * written to the catalog, and the next leader starts from them.
 *
 * @public
 */
export interface StoredMap<T> {
  readonly name: string;
  readonly values: ReadonlyMap<string, T>;
  /** Without a value, deletes the key. Returns whether the content changed. */
  set(key: string, value: T | undefined): boolean;
}

/**
 * An entity that depends on something stored. Capstan counts these to tell
 * whether a cluster has lost most of its entities, and to list what a hold keeps.
 *
 * @public
 */
export interface Dependent {
  entityRef: string;
  /** An entity is removed with its last `workload` or `resource`, but outlives a `detail`. */
  role: 'workload' | 'resource' | 'detail';
  /** The key of the detail. Default: the `objectKey` of the value's object. */
  key?: string;
}

/**
 * What a store tells Capstan's removal rules, which time every grace and hold.
 *
 * @public
 */
export interface RemovalTracker {
  /** Starts the key's grace, unless it is running. Returns whether the key may be removed by now. */
  markMissing(cluster: string, key: string): boolean;
  /** `isNew` says that the object has just been created. */
  markPresent(cluster: string, key: string, isNew?: boolean): void;
  /** The key is no longer stored. */
  forget(cluster: string, key: string): void;
}

/**
 * What the removal rules ask of a store.
 *
 * @public
 */
export interface TrackedStore {
  dependentsIn(cluster: string): Iterable<Required<Dependent>>;
  /** The grace or hold of some key in the cluster is over. */
  onDue(cluster: string): void;
}

/**
 * The removal rules that all last-known stores share, so that one loss is judged as a whole.
 *
 * @public
 */
export interface RemovalRules {
  isRetired(cluster: string): boolean;
  track(name: string, store: TrackedStore): RemovalTracker;
  readonly tombstones: {
    /** Remembers for an hour when a removed object was created. */
    add(key: string, createdAt: string): void;
    /** Gives that time back, once. */
    take(key: string): string | undefined;
  };
}

/**
 * How to ask a cluster whether an object is really gone.
 *
 * @public
 */
export interface ObjectLookup {
  /** Absent if the kind is no longer known, so that only `isUninstalled` can say. */
  spec?: KindSpec;
  /** Whether the cluster lacks the whole kind, and so cannot be asked. */
  isUninstalled?(): boolean;
  /** Whether an object that the cluster does have stands for the stored one. Default: any does. */
  accepts?(raw: unknown): boolean;
  /** Called in place of deleting the value. */
  onGone?(): void;
}

/** @public */
export interface LastKnownOptions<T> {
  /** The object that a value was read from. Leave it out if values hold only details. */
  objectOf?(value: T): ObjectRef;
  /** The entities that depend on what the value says of the cluster. */
  dependentsOf(value: T, cluster: string, key: string): Iterable<Dependent>;
  /** Called when a value is added, changed or, without `after`, removed. */
  onChange?(change: { key: string; before?: T; after?: T }): void;
  /** The grace of a missing detail is over, so the cluster should be read again. */
  onDetailDue?(cluster: string): void;
  /** The key of a detail that goes missing together with the value's object. */
  detailKeyOf?(value: T): string | undefined;
  /** Lets an object that is created again keep its age. See `firstCreatedAt`. */
  createdAtOf?(value: T): string;
  /** Puts off a removal while something else that is stored needs the object. */
  isNeeded?(object: ObjectRef): boolean;
}
