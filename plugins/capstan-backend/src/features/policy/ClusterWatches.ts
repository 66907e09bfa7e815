import {
  isCurrent,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  GraphService,
  MirroredCluster,
  MirroredKind,
  MirrorService,
  StoppableKind,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  ownedKinds,
  type ResultIndex,
  type KindSpec,
  type Owned,
  type Report,
} from '@capstan-gitops/core';
import { GatekeeperWatches } from './GatekeeperWatches';

export interface WatchOptions {
  mirror: MirrorService;
  graph: GraphService;
  index: ResultIndex;
  reportKinds: KindSpec<Report>[];
  readsGatekeeper: boolean;
  /** The index needs a flush. */
  onDirty(): void;
  /** Gatekeeper's audit changed, which bears on every placement. Unless `isNews`, only its times did. */
  onAuditChange(isNews: boolean): void;
}

/** What is watched in one cluster for the sake of policy results. */
export class ClusterWatches {
  readonly gatekeeper?: GatekeeperWatches;
  readonly #reports: StoppableKind<Report>[];
  #owned: StoppableKind<Owned>[] = [];

  constructor(
    private readonly cluster: MirroredCluster,
    private readonly options: WatchOptions,
  ) {
    const { mirror, onAuditChange } = options;
    this.#reports = options.reportKinds
      // A Role cannot grant a cluster-scoped kind.
      .filter(({ namespaced }) => namespaced || !cluster.namespaces)
      .map(spec => mirror.watchIn(cluster.name, spec));
    for (const kind of this.#reports) this.#indexReports(kind);
    if (!options.readsGatekeeper) return;
    this.gatekeeper = new GatekeeperWatches(mirror, cluster, {
      kind: kind => this.#indexReports(kind),
      change: onAuditChange,
    });
  }

  /** The sources that could hold a result of a namespace or, given none, of any. */
  sources(namespace?: string): SourceState[] {
    return [
      ...this.#reports.flatMap(kind =>
        namespace
          ? (kind.sourceOf(this.cluster.name, namespace) ?? [])
          : kind.sources(),
      ),
      ...(this.gatekeeper?.sources() ?? []),
    ];
  }

  covers(namespace: string): boolean {
    return this.cluster.namespaces?.includes(namespace) ?? true;
  }

  /** Watches Pods and Jobs only while there is an engine that could name them. */
  refresh(): void {
    this.gatekeeper?.constraintKinds.refresh();
    const states = this.sources().map(({ state }) => state);
    if (states.every(state => state === 'not-installed')) {
      for (const kind of this.#owned) kind.stop();
      this.#owned = [];
    } else if (states.includes('live') && this.#owned.length === 0) {
      for (const spec of ownedKinds) this.#watchOwned(spec);
    }
  }

  stop(): void {
    this.gatekeeper?.stop();
    for (const kind of [...this.#reports, ...this.#owned]) kind.stop();
  }

  #indexReports(kind: MirroredKind<Report>): void {
    const { index, onDirty } = this.options;
    const cluster = this.cluster.name;
    const source = {
      cluster,
      read(namespace: string, name: string) {
        const report = kind.get(cluster, namespace, name);
        // Each read of packed bytes is a new copy, and findings keep its checks.
        if (report && kind.spec.offHeap) kind.spec.share?.(report);
        return report;
      },
      isStale(namespace: string) {
        const state = kind.sourceOf(cluster, namespace);
        return !state || !isCurrent(state);
      },
    };
    kind.subscribe(({ before, after }) => {
      index.set(source, (after ?? before)!, before, after);
      onDirty();
    });
  }

  #watchOwned(spec: KindSpec<Owned>): void {
    const { graph, index, onDirty } = this.options;
    const kind = graph.watchOwnedIn(this.cluster.name, spec);
    this.#owned.push(kind);
    kind.subscribe(({ cluster, before, after }) => {
      const { namespace, name } = (after ?? before)!;
      index.touch({ cluster, namespace, ...graph.refKindOf(spec), name });
      onDirty();
    });
  }
}
