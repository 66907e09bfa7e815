import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import { sortedSet } from '@capstan-gitops/core';
import type { Fleet } from '../workloads/Fleet';

/** Whose the Namespaces are to which forms write. */
export class Namespaces {
  constructor(
    private readonly parts: {
      fleet: Fleet;
      mirror: Pick<MirrorService, 'clusters'>;
    },
  ) {}

  /** A form that names no cluster may deliver to any. */
  ownersOf(namespace: string, cluster: string | undefined): string[] {
    const { index } = this.parts.fleet;
    return sortedSet(
      this.#places(namespace, cluster).flatMap(
        it => index.inheritanceOf(it).traits.owner ?? [],
      ),
    );
  }

  /** A cluster that has yet to say whose the Namespace is. */
  awaitedFor(namespace: string, cluster: string | undefined) {
    return this.#places(namespace, cluster).find(it => {
      const source = this.parts.fleet.namespaceSourceOf(it);
      return source?.state === 'stale' && !source.listed;
    })?.cluster;
  }

  #places(namespace: string, only: string | undefined) {
    return (namespace ? this.parts.mirror.clusters() : [])
      .filter(({ name }) => (only ?? name) === name)
      .map(({ name }) => ({ cluster: name, namespace, kind: '', name: '' }));
  }
}
