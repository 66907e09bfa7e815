import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { qualifiedKind } from './objectRef';

/**
 * A map from the objects of one namespace to values. Its keys are the objects'
 * own names, so it needs half the memory of a map by `objectKey`.
 */
export class ObjectsByName<T> {
  readonly #byKind = new Map<string, Map<string, T>>();

  get size(): number {
    return [...this.#byKind.values()].reduce((sum, it) => sum + it.size, 0);
  }

  get(object: ObjectRef): T | undefined {
    return this.#byKind.get(qualifiedKind(object))?.get(object.name);
  }

  /** Without a value, removes the object. */
  set(object: ObjectRef, value: T | undefined): void {
    const kind = qualifiedKind(object);
    const byName = this.#byKind.get(kind) ?? new Map<string, T>();
    if (value === undefined) byName.delete(object.name);
    else byName.set(object.name, value);
    this.#byKind.set(kind, byName);
  }

  *values(): Iterable<T> {
    for (const byName of this.#byKind.values()) yield* byName.values();
  }
}
