import { SetMap, type KubeObject, type Owned } from '@capstan-gitops/core';
import type { MirroredKind } from '../mirror/types';

/**
 * A mirrored kind whose objects can be looked up by their owner.
 *
 * @public
 */
export class OwnedObjects<T extends Owned> {
  /** Names by their owner's uid. An owner reference counts only within its namespace. */
  readonly #byNamespace = new Map<string, SetMap<string>>();

  constructor(readonly mirrored: MirroredKind<T>) {
    mirrored.subscribe(({ cluster, before, after }) => {
      if (before?.owner?.uid === after?.owner?.uid) return;
      const key = `${cluster}/${(after ?? before)!.namespace}`;
      const names = this.#byNamespace.get(key) ?? new SetMap();
      if (before?.owner) names.delete(before.owner.uid, before.name);
      if (after?.owner) names.add(after.owner.uid, after.name);
      if (names.keys().next().done) this.#byNamespace.delete(key);
      else this.#byNamespace.set(key, names);
    });
  }

  ownedBy(
    cluster: string,
    { namespace, uid }: Pick<KubeObject, 'namespace' | 'uid'>,
  ): T[] {
    const names = this.#byNamespace.get(`${cluster}/${namespace}`)?.get(uid);
    return [...(names ?? [])].flatMap(
      name => this.mirrored.get(cluster, namespace, name) ?? [],
    );
  }
}
