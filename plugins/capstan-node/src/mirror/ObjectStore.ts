import {
  identityOf,
  shareParts,
  type KindSpec,
  type KubeObject,
} from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import { inSlices } from './waiting';

export interface StoreOptions<T extends KubeObject> {
  spec: KindSpec<T>;
  /** Set when only this namespace, or its own Namespace object, was asked for. */
  namespace?: string;
  onChange(before: T | undefined, after: T | undefined): void;
  onProjectionError(key: string, error: unknown): void;
}

const keyOf = (namespace: string, name: string) => [namespace, name].join('/');

/** The kept fields of one source's objects. */
export class ObjectStore<T extends KubeObject> {
  private readonly objects = new Map<string, T>();
  private readonly options: StoreOptions<T>;

  constructor(options: StoreOptions<T>) {
    this.options = options;
  }

  get size(): number {
    return this.objects.size;
  }

  get(namespace: string, name: string): T | undefined {
    return this.objects.get(keyOf(namespace, name));
  }

  values(): Iterable<T> {
    return this.objects.values();
  }

  put(raw: unknown): void {
    this.set(...this.reduce(raw));
  }

  remove(raw: unknown): void {
    const { namespace, name } = identityOf(raw);
    this.set(keyOf(namespace, name), undefined);
  }

  /** Collects a list. Nothing changes until it is committed. */
  beginList() {
    const listed = new Map<string, T>();
    return {
      add: (raw: unknown) => {
        const [key, object] = this.reduce(raw);
        if (object) listed.set(key, object);
      },
      commit: async (signal: AbortSignal) => {
        // Additions go first, so that what was renamed is never wholly absent.
        await inSlices(listed, signal, entry => this.set(...entry));
        await inSlices(this.objects.keys(), signal, key => {
          if (!listed.has(key)) this.set(key, undefined);
        });
        listed.clear();
      },
    };
  }

  /** Gives the very object that is held if the kept fields are unchanged. */
  private reduce(raw: unknown): [string, T | undefined] {
    const { namespace, name, uid } = identityOf(raw);
    const key = keyOf(namespace, name);
    const { spec, namespace: scope } = this.options;
    // An aggregated server, such as Kyverno's for reports, may send every namespace's.
    if (scope && scope !== (spec.namespaced ? namespace : name))
      return [key, undefined];
    const held = this.objects.get(key);
    try {
      const projected = spec.project(raw);
      if (!projected) return [key, undefined];
      // The copy shares no memory with the response: a slice of a string
      // would keep the whole of it alive.
      const object: T = JSON.parse(JSON.stringify(projected));
      (spec.share ?? shareParts)(object);
      return [key, isDeepStrictEqual(held, object) ? held : object];
    } catch (error) {
      this.options.onProjectionError(key, error);
      // The object still exists, so its last readable version stays.
      return [key, held?.uid === uid ? held : undefined];
    }
  }

  private set(key: string, after: T | undefined): void {
    let before = this.objects.get(key);
    if (before === after) return;
    if (before && before.uid !== after?.uid) {
      this.objects.delete(key);
      this.options.onChange(before, undefined);
      before = undefined;
    }
    if (after) {
      this.objects.set(key, after);
      this.options.onChange(before, after);
    }
  }
}
