import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import { SetMap, type KubeObject } from '@capstan-gitops/core';
import type { MirroredKind } from '../mirror/types';
import type { ComposedKind, ComposedObject } from './types';

type Listener = (before?: ComposedObject, after?: ComposedObject) => void;

/** One cluster's objects of a mirrored kind, by name and by maker. */
export class WatchedKind<T extends KubeObject> implements ComposedKind {
  readonly namespaced: boolean;
  readonly #byMaker = new SetMap<string>();
  #unsubscribe?: () => void;

  constructor(
    private readonly cluster: string,
    readonly mirrored: MirroredKind<T> & { stop?(): void },
    private readonly compose: (object: T) => ComposedObject,
  ) {
    this.namespaced = mirrored.spec.namespaced;
  }

  start(listener: Listener): void {
    this.#unsubscribe = this.mirrored.subscribe(change => {
      if (change.cluster !== this.cluster) return;
      const before = change.before && this.compose(change.before);
      const after = change.after && this.compose(change.after);
      const { namespace, name } = (after ?? before)!;
      const key = `${namespace}/${name}`;
      for (const it of before?.makers ?? []) this.#byMaker.delete(it.uid, key);
      for (const it of after?.makers ?? []) this.#byMaker.add(it.uid, key);
      listener(before, after);
    });
  }

  /** The listener hears the objects of a watch of its own go. */
  stop(): void {
    this.mirrored.stop?.();
    this.#unsubscribe?.();
  }

  get(namespace: string, name: string): ComposedObject | undefined {
    const found = this.mirrored.get(this.cluster, namespace, name);
    return found && this.compose(found);
  }

  madeBy(uid: string): ComposedObject[] {
    return [...this.#byMaker.values(uid)].sort().flatMap(key => {
      const [namespace, name] = key.split('/');
      return this.get(namespace, name) ?? [];
    });
  }

  sourceOf(namespace: string): SourceState | undefined {
    return this.mirrored.sourceOf(this.cluster, namespace);
  }
}
