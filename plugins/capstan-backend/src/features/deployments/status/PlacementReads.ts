import {
  gapsOf,
  type Gap,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  toProviderWorkload,
  type GraphService,
  type IndexedKind,
  type ObjectReader,
  type SteeredWorkload,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { objectKey, type Owned, type ReplicaSet } from '@capstan-gitops/core';
import type { ProviderHost } from './ProviderHost';

type Sources = (SourceState | undefined)[];

/** The gap, if any, in a part that is read from these sources. */
export function gapsIn(
  label: { part: string; title: string },
  sources: Sources,
): Gap[] {
  return gapsOf(sources, ([{ kind, cluster, reason, state }]) => ({
    ...label,
    reason: `${kind.replace(/(?<![aeiou])y$/, 'ie')}s in ${cluster} cannot be read now: ${reason ?? state}`,
  })).slice(0, 1);
}

/** Notes what is read to describe one placement: keys to subscribe to, and sources that may have gaps. */
export class PlacementReads {
  readonly keys: string[] = [];
  readonly #revisionSources: Sources = [];

  constructor(
    readonly workload: SteeredWorkload,
    private readonly graph: GraphService,
    private readonly replicaSets: IndexedKind<ReplicaSet>,
  ) {}

  replicaSetsOf(owner: { uid: string }): ReplicaSet[] | undefined {
    return this.revisionsOf(this.replicaSets, owner);
  }

  /** Nothing while the kind has not been listed. */
  revisionsOf<T extends Owned>(
    kind: IndexedKind<T>,
    { uid }: { uid: string },
  ): T[] | undefined {
    const { cluster, namespace } = this.workload;
    const source = kind.mirrored.sourceOf(cluster, namespace);
    this.#revisionSources.push(source);
    this.keys.push(kind.keyOfOwner(uid));
    return source?.listed ? kind.ownedBy(cluster, namespace, uid) : undefined;
  }

  revisionGaps(): Gap[] {
    const label = { part: 'revisions', title: 'Revisions' };
    return gapsIn(label, this.#revisionSources);
  }

  /** A provider's reader. `read` gains the sources of single reads, and `searched` those of `find`. */
  readerFor(host: ProviderHost) {
    const { cluster, namespace } = this.workload;
    const read: Sources = [];
    const searched: Sources = [];
    const objects: ObjectReader = {
      get: (spec, ref) => {
        const kind = host.kind(spec);
        this.keys.push(kind.keyOfGet(ref));
        read.push(kind.mirrored.sourceOf(ref.cluster, ref.namespace));
        return kind.mirrored.get(ref.cluster, ref.namespace, ref.name);
      },
      find: (spec, key) => {
        const kind = host.kind(spec);
        this.keys.push(kind.keyOfFind(key));
        if (!spec.discretionary) searched.push(...kind.mirrored.sources());
        return kind.find(key);
      },
      ownedBy: (spec, { uid }) => {
        const kind = host.kind(spec);
        this.keys.push(kind.keyOfOwner(uid));
        read.push(kind.mirrored.sourceOf(cluster, namespace));
        return kind.ownedBy(cluster, namespace, uid);
      },
      workload: ({ group, kind, name }) => {
        const whole = { cluster, namespace, group, kind, name };
        const ref = this.graph.refTo(whole);
        if (ref) this.keys.push(objectKey(ref));
        const workload = ref && this.graph.workload(ref);
        return workload && toProviderWorkload(whole, workload);
      },
      replicaSetsOf: owner => this.replicaSetsOf(owner),
    };
    return { objects, read, searched };
  }
}
