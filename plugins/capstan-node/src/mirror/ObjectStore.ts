import {
  identityOf,
  type GroupedMap,
  type KindSpec,
  type KubeObject,
} from '@capstan-gitops/core';
import { storageFor, type Storage } from './storage';

export type ObjectListener<T> = (
  before: T | undefined,
  after: T | undefined,
) => void;

/** One source's objects, as one spec projects them. `StoreGroup` writes to it. */
export class ObjectStore<T extends KubeObject = KubeObject> {
  /** Whether the store has had a complete list. */
  listed = false;
  readonly createdAt = Date.now();
  readonly storage: Storage<T>;
  /** By namespace and name. */
  readonly slots: GroupedMap<unknown>;
  private readonly listener: { onChange(before?: T, after?: T): void };

  constructor(
    private readonly spec: KindSpec<T>,
    onChange: ObjectListener<T>,
  ) {
    this.listener = { onChange };
    this.storage = storageFor(spec);
    this.slots = this.storage.newSlots();
  }

  get(namespace: string, name: string): T | undefined {
    return this.read(this.slots.get(namespace, name));
  }

  *values(only?: string): Iterable<T> {
    const { slots } = this;
    for (const namespace of only === undefined ? slots.groups() : [only]) {
      for (const name of slots.keys(namespace)) {
        const object = this.get(namespace, name);
        if (object) yield object;
      }
    }
  }

  /** Projects an object into a slot. It is the slot that is held if the kept fields are unchanged. */
  prepare(raw: unknown, onError: (error: unknown) => void): unknown {
    const { namespace, name, uid } = identityOf(raw);
    const held = this.slots.get(namespace, name);
    try {
      const last = this.spec.reproject && this.read(held);
      const projected =
        last?.uid === uid
          ? this.spec.reproject!(raw, last)
          : this.spec.project(raw);
      return projected && this.storage.write(projected, held);
    } catch (error) {
      onError(error);
      // The object still exists, so its last readable version stays.
      return this.read(held)?.uid === uid ? held : undefined;
    }
  }

  read(slot: unknown): T | undefined {
    return slot === undefined ? undefined : this.storage.read(slot);
  }

  notify(before: T | undefined, after: T | undefined): void {
    this.listener.onChange(before, after);
  }
}
