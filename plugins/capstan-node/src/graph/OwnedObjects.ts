import { SetMap, type KubeObject, type Owned } from '@capstan-gitops/core';
import type { MirroredKind } from '../mirror/types';

/**
 * A mirrored kind whose objects can be looked up by their owner.
 *
 * @public
 */
export class OwnedObjects<T extends Owned> {
  /** Names by cluster, namespace and their owner's uid. A namespaced owner counts only within its namespace. */
  readonly #byCluster = new Map<string, Map<string, SetMap<string>>>();

  constructor(readonly mirrored: MirroredKind<T>) {
    mirrored.subscribe(({ cluster, before, after }) => {
      if (before?.owner?.uid === after?.owner?.uid) return;
      const { namespace } = (after ?? before)!;
      const byNamespace =
        this.#byCluster.get(cluster) ?? new Map<string, SetMap<string>>();
      this.#byCluster.set(cluster, byNamespace);
      const names = byNamespace.get(namespace) ?? new SetMap();
      if (before?.owner) names.delete(before.owner.uid, before.name);
      if (after?.owner) names.add(after.owner.uid, after.name);
      if (names.keys().next().done) byNamespace.delete(namespace);
      else byNamespace.set(namespace, names);
    });
  }

  /** An owner without a namespace may own objects in any. */
  ownedBy(
    cluster: string,
    { namespace, uid }: Pick<KubeObject, 'namespace' | 'uid'>,
  ): T[] {
    const byNamespace = this.#byCluster.get(cluster);
    const namespaces = namespace
      ? [namespace]
      : [...(byNamespace?.keys() ?? [])];
    return namespaces.flatMap(at =>
      [...(byNamespace?.get(at)?.values(uid) ?? [])].flatMap(
        name => this.mirrored.get(cluster, at, name) ?? [],
      ),
    );
  }
}
