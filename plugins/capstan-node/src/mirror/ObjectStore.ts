import {
  identityOf,
  type KindSpec,
  type KubeObject,
} from '@capstan-gitops/core';
import { NamespacedMap } from './NamespacedMap';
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
  readonly slots = new NamespacedMap<unknown>();
  private readonly storage: Storage<T>;
  private readonly listener: { onChange(before?: T, after?: T): void };

  constructor(
    private readonly spec: KindSpec<T>,
    onChange: ObjectListener<T>,
  ) {
    this.listener = { onChange };
    this.storage = storageFor(spec);
  }

  get(namespace: string, name: string): T | undefined {
    return this.read(namespace, name, this.slots.get(namespace, name));
  }

  *values(only?: string): Iterable<T> {
    const { slots } = this;
    for (const namespace of only === undefined ? slots.namespaces() : [only]) {
      for (const name of slots.names(namespace)) {
        const object = this.get(namespace, name);
        if (object) yield object;
      }
    }
  }

  /**
   * Projects an object into a slot, which must then be set or discarded. It is
   * the slot that is held if the kept fields are unchanged.
   */
  prepare(raw: unknown, onError: (error: unknown) => void): unknown {
    const { namespace, name, uid } = identityOf(raw);
    const held = this.slots.get(namespace, name);
    try {
      const projected = this.spec.project(raw);
      return projected && this.storage.write(projected, held);
    } catch (error) {
      onError(error);
      // The object still exists, so its last readable version stays.
      return this.get(namespace, name)?.uid === uid ? held : undefined;
    }
  }

  read(namespace: string, name: string, slot: unknown): T | undefined {
    if (slot === undefined) return undefined;
    const object = this.storage.read(slot);
    // Callers keep these two as keys, so equal strings are held only once.
    if (this.spec.offHeap && object.name === name) object.name = name;
    if (this.spec.offHeap && object.namespace === namespace)
      object.namespace = this.slots.intern(namespace);
    return object;
  }

  set(namespace: string, name: string, slot: unknown): void {
    const former = this.slots.get(namespace, name);
    this.slots.set(namespace, name, slot);
    this.discard(namespace, name, former);
  }

  /** Frees a slot, unless it is the one that is held. */
  discard(namespace: string, name: string, slot: unknown): void {
    if (slot !== undefined && slot !== this.slots.get(namespace, name))
      this.storage.release(slot);
  }

  notify(before: T | undefined, after: T | undefined): void {
    this.listener.onChange(before, after);
  }
}
