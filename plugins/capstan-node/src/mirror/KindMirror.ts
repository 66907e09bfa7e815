import type { LoggerService } from '@backstage/backend-plugin-api';
import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import { kindId, type KindSpec, type KubeObject } from '@capstan-gitops/core';
import type { ClusterMirror } from './ClusterMirror';
import { Listeners } from './Listeners';
import type { Reflector } from './Reflector';
import type { MirrorChange, MirroredKind } from './types';

type Opener<T extends KubeObject> = (
  cluster: ClusterMirror,
  onObject: (before: T | undefined, after: T | undefined) => void,
) => Map<string, Reflector<T>>;

/** One kind's sources in all clusters. */
export class KindMirror<T extends KubeObject> implements MirroredKind<T> {
  readonly spec: KindSpec<T>;
  private readonly byCluster = new Map<string, Map<string, Reflector<T>>>();
  private readonly listeners: Listeners<MirrorChange<T>>;
  private readonly open: Opener<T>;

  constructor(spec: KindSpec<T>, logger: LoggerService, open?: Opener<T>) {
    this.spec = spec;
    this.open = open ?? ((cluster, onObject) => cluster.watch(spec, onObject));
    this.listeners = new Listeners((message, { cluster }) =>
      logger.error(
        `Cluster ${cluster}, ${kindId(spec)}: a listener failed. ${message}`,
      ),
    );
  }

  get(cluster: string, namespace: string, name: string): T | undefined {
    // A Namespace object is covered by the source of its own name.
    const source = this.source(cluster, namespace || name);
    return source?.store.get(namespace, name);
  }

  *entries(): Iterable<{ cluster: string; object: T }> {
    for (const [cluster, sources] of this.byCluster) {
      for (const source of sources.values()) {
        for (const object of source.store.values()) yield { cluster, object };
      }
    }
  }

  subscribe(listener: (change: MirrorChange<T>) => void): () => void {
    const held = Array.from(this.entries(), ({ cluster, object }) => ({
      cluster,
      after: object,
    }));
    return this.listeners.add(listener, held);
  }

  sources(): SourceState[] {
    return [...this.byCluster.values()].flatMap(sources =>
      Array.from(sources.values(), source => source.state()),
    );
  }

  sourceOf(cluster: string, namespace: string): SourceState | undefined {
    return this.source(cluster, namespace)?.state();
  }

  attach(cluster: ClusterMirror): void {
    const { name } = cluster;
    const sources = this.open(cluster, (before, after) =>
      this.listeners.emit({ cluster: name, before, after }),
    );
    this.byCluster.set(name, sources);
  }

  /** Ends the watch in a cluster that goes on. */
  leave(cluster: ClusterMirror): void {
    const sources = this.byCluster.get(cluster.name)?.values() ?? [];
    cluster.unwatch(this.spec, sources);
    this.detach(cluster.name)();
  }

  /** Drops a cluster's sources, and gives the function that tells listeners. */
  detach(cluster: string): () => void {
    const sources = this.byCluster.get(cluster);
    this.byCluster.delete(cluster);
    return () => {
      for (const source of sources?.values() ?? []) {
        for (const before of source.store.values()) {
          this.listeners.emit({ cluster, before, forgotten: true });
        }
      }
    };
  }

  private source(cluster: string, namespace: string): Reflector<T> | undefined {
    const sources = this.byCluster.get(cluster);
    return sources?.get('') ?? sources?.get(namespace);
  }
}
