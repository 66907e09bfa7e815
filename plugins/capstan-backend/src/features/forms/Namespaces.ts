import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import { sortedSet } from '@capstan-gitops/core';
import type { TenantLookup } from '../../ownership/TenantLookup';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';

/** Whose the Namespaces are to which forms write. */
export class Namespaces {
  constructor(
    private readonly parts: {
      workloads: WorkloadIndex;
      mirror: Pick<MirrorService, 'clusters'>;
      tenantLookup: TenantLookup;
    },
  ) {}

  async ownersOf(
    namespace: string,
    cluster: string | undefined,
  ): Promise<string[]> {
    if (!namespace) return [];
    const { sideOf } = await this.parts.tenantLookup.read();
    const { components } = this.parts.workloads;
    const places = this.placesOf(namespace, cluster);
    // A name stands in for an owner only where no cluster states one.
    const stated = places.flatMap(
      it => components.inheritanceOf(it).traits.owner ?? [],
    );
    return sortedSet(
      stated.length > 0
        ? stated
        : places.flatMap(it => sideOf(it).tenant ?? []),
    );
  }

  /** A cluster that has yet to say whose the Namespace is. */
  awaitedFor(namespace: string, cluster: string | undefined) {
    return this.placesOf(namespace, cluster).find(it => {
      const source = this.parts.workloads.namespaceSourceOf(it);
      return source?.state === 'stale' && !source.listed;
    })?.cluster;
  }

  /** A form that names no cluster may deliver to any. */
  placesOf(namespace: string, only: string | undefined) {
    return (namespace ? this.parts.mirror.clusters() : [])
      .filter(({ name }) => (only ?? name) === name)
      .map(({ name }) => ({ cluster: name, namespace, kind: '', name: '' }));
  }
}
