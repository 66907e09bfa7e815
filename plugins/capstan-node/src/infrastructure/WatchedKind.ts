import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import { SetMap, type KubeObject } from '@capstan-gitops/core';
import type { MirroredKind } from '../mirror/types';
import type { Composed, ComposedKind, ComposedObject } from './types';

export type ObjectListener = (before?: Composed, after?: Composed) => void;

/** A watch, whatever its kind's projection. */
export interface Watch extends ComposedKind {
  start(listener: ObjectListener): void;
  stop(): void;
  sources(): SourceState[];
}

/** One cluster's objects of a mirrored kind, by name and by maker. */
export class WatchedKind<T extends KubeObject> implements Watch {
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

  start(listener: ObjectListener): void {
    const { cluster } = this;
    const { group, kind } = this.mirrored.spec;
    const placed = (held: T): Composed => {
      const { namespace, name } = held;
      const object = { cluster, group, kind, namespace, name };
      return { object, found: this.compose(held) };
    };
    this.#unsubscribe = this.mirrored.subscribe(change => {
      if (change.cluster !== cluster) return;
      const before = change.before && placed(change.before);
      const after = change.after && placed(change.after);
      if (before) this.#file(before.found, 'delete');
      if (after) this.#file(after.found, 'add');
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

  sources(): SourceState[] {
    return this.mirrored.sources().filter(it => it.cluster === this.cluster);
  }

  #file({ makers, namespace, name }: ComposedObject, step: 'add' | 'delete') {
    for (const it of makers)
      this.#byMaker[step](it.uid, `${namespace}/${name}`);
  }
}
