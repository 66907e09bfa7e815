import type { MirroredKind } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Controller, KubeObject } from '@capstan-gitops/core';

type Owned = KubeObject & { owner?: Controller };

// An owner reference can name any uid, but counts only within its namespace.
const keyOf = (cluster: string, namespace: string, uid: string) =>
  `${cluster}/${namespace}/${uid}`;

/** A mirrored kind whose objects are looked up by their owner. */
export class OwnedKind<T extends Owned> {
  readonly #byOwner = new Map<string, T[]>();

  constructor(
    readonly mirrored: MirroredKind<T>,
    onChange: (cluster: string, namespace: string, owner: Controller) => void,
  ) {
    mirrored.subscribe(({ cluster, before, after }) => {
      if (before) this.#update(cluster, before, []);
      if (after) this.#update(cluster, after, [after]);
      const { namespace } = (after ?? before)!;
      if (after?.owner) onChange(cluster, namespace, after.owner);
      if (before?.owner && before.owner.uid !== after?.owner?.uid)
        onChange(cluster, namespace, before.owner);
    });
  }

  ownedBy(cluster: string, { namespace, uid }: KubeObject): readonly T[] {
    return this.#byOwner.get(keyOf(cluster, namespace, uid)) ?? [];
  }

  #update(cluster: string, { namespace, name, owner }: T, replacement: T[]) {
    if (!owner) return;
    const key = keyOf(cluster, namespace, owner.uid);
    const siblings = (this.#byOwner.get(key) ?? [])
      .filter(other => other.name !== name)
      .concat(replacement);
    if (siblings.length > 0) this.#byOwner.set(key, siblings);
    else this.#byOwner.delete(key);
  }
}
