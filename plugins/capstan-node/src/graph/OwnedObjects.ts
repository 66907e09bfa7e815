import type { KubeObject, Owned } from '@capstan-gitops/core';
import type { MirroredKind } from '../mirror/types';
import { verbatim } from '../offHeap/codecs';
import { OffHeapGroupedMap } from '../offHeap/OffHeapGroupedMap';

/**
 * A mirrored kind whose objects can be looked up by their owner.
 *
 * @public
 */
export class OwnedObjects<T extends Owned> {
  /** By owner's uid and cluster. Each key is an object's `namespace/name`. */
  readonly #byOwner = new OffHeapGroupedMap(verbatim);

  constructor(readonly mirrored: MirroredKind<T>) {
    mirrored.subscribe(({ cluster, before, after }) => {
      const [was, is] = [before?.owner?.uid, after?.owner?.uid];
      if (was === is) return;
      const { namespace, name } = (after ?? before)!;
      const path = `${namespace}/${name}`;
      if (was) this.#byOwner.set(`${was} ${cluster}`, path, undefined);
      if (is) this.#byOwner.set(`${is} ${cluster}`, path, '');
    });
  }

  /** A namespaced owner counts only within its namespace. One without may own objects in any. */
  ownedBy(cluster: string, owner: Pick<KubeObject, 'namespace' | 'uid'>): T[] {
    return [...this.#byOwner.keys(`${owner.uid} ${cluster}`)].flatMap(path => {
      const [namespace, name] = path.split('/');
      if (owner.namespace && owner.namespace !== namespace) return [];
      return this.mirrored.get(cluster, namespace, name) ?? [];
    });
  }
}
