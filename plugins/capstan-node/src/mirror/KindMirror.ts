import type { LoggerService } from '@backstage/backend-plugin-api';
import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import { kindId, type KindSpec, type KubeObject } from '@capstan-gitops/core';
import type { ClusterMirror, Source } from './ClusterMirror';
import { Listeners } from './Listeners';
import type { ObjectListener } from './ObjectStore';
import type { MirrorChange, MirroredKind } from './types';

type Opener<T extends KubeObject> = (
  cluster: ClusterMirror,
  onObject: ObjectListener<T>,
) => Map<string, Source<T>>;

const stateOf = ({ reflector, store }: Source<KubeObject>) =>
  reflector.state(store);

/** One kind's sources in all clusters. */
export class KindMirror<T extends KubeObject> implements MirroredKind<T> {
  private readonly byCluster = new Map<string, Map<string, Source<T>>>();
  private readonly listeners: Listeners<MirrorChange<T>>;

  constructor(
    readonly spec: KindSpec<T>,
    logger: LoggerService,
    private readonly open: Opener<T>,
  ) {
    this.listeners = new Listeners((message, { cluster }) =>
      logger.error(
        `Cluster ${cluster}, ${kindId(spec)}: a listener failed. ${message}`,
      ),
    );
  }

  get(cluster: string, namespace: string, name: string): T | undefined {
    return this.storeOf(cluster, namespace, name)?.get(namespace, name);
  }

  has(cluster: string, namespace: string, name: string): boolean {
    const store = this.storeOf(cluster, namespace, name);
    return store?.slots.get(namespace, name) !== undefined;
  }

  namespaces(cluster: string): Iterable<string> {
    const stores = this.storesOf(cluster);
    return new Set(stores.flatMap(({ slots }) => [...slots.groups()]));
  }

  *names(cluster: string, namespace: string): Iterable<string> {
    for (const store of this.storesOf(cluster, namespace))
      yield* store.slots.keys(namespace);
  }

  *entries(
    only?: string,
    namespace?: string,
  ): Iterable<{ cluster: string; object: T }> {
    for (const cluster of only === undefined ? this.byCluster.keys() : [only]) {
      for (const store of this.storesOf(cluster, namespace)) {
        for (const object of store.values(namespace)) yield { cluster, object };
      }
    }
  }

  subscribe(listener: (change: MirrorChange<T>) => void): () => void {
    return this.listeners.add(listener, this.additions());
  }

  sources(): SourceState[] {
    const states: SourceState[] = [];
    for (const sources of this.byCluster.values()) {
      for (const source of sources.values()) states.push(stateOf(source));
    }
    return states;
  }

  sourceOf(cluster: string, namespace: string): SourceState | undefined {
    const source = this.source(cluster, namespace);
    return source && stateOf(source);
  }

  attach(cluster: ClusterMirror): void {
    const { name } = cluster;
    const sources = this.open(cluster, (before, after) =>
      this.listeners.emit({ cluster: name, before, after }),
    );
    this.byCluster.set(name, sources);
  }

  /** Ends this kind's watch in a cluster that is still supplied. */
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

  private *additions(): Iterable<MirrorChange<T>> {
    for (const { cluster, object } of this.entries())
      yield { cluster, after: object };
  }

  private storeOf(cluster: string, namespace: string, name: string) {
    // A Namespace object is covered by the source of its own name.
    return this.source(cluster, namespace || name)?.store;
  }

  private storesOf(cluster: string, namespace?: string) {
    const sources = namespace
      ? [this.source(cluster, namespace)]
      : [...(this.byCluster.get(cluster)?.values() ?? [])];
    return sources.flatMap(source => source?.store ?? []);
  }

  private source(cluster: string, namespace: string): Source<T> | undefined {
    const sources = this.byCluster.get(cluster);
    return sources?.get('') ?? sources?.get(namespace);
  }
}
