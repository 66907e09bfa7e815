import {
  isCurrent,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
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
  attribution: ResultIndex;
  reportKinds: KindSpec<Report>[];
  readsGatekeeper: boolean;
  /** The attribution has work to do. */
  onWork(): void;
  /** Something changed that bears on every placement; if it is no news, only times did. */
  onSweep(isNews: boolean): void;
}

/** What is watched in one cluster for the sake of policy results. */
export class ClusterWatches {
  readonly gatekeeper?: GatekeeperWatches;
  readonly #reports: StoppableKind<Report>[];
  readonly #owned = new Map<string, StoppableKind<Owned>>();

  constructor(
    private readonly cluster: MirroredCluster,
    private readonly options: WatchOptions,
  ) {
    const { mirror, onSweep } = options;
    this.#reports = options.reportKinds
      // A Role cannot grant a cluster-scoped kind.
      .filter(({ namespaced }) => namespaced || !cluster.namespaces)
      .map(spec => mirror.watchIn(cluster.name, spec));
    for (const kind of this.#reports) this.#feedFrom(kind);
    if (!options.readsGatekeeper) return;
    this.gatekeeper = new GatekeeperWatches(mirror, cluster, {
      kind: kind => this.#feedFrom(kind),
      sweep: onSweep,
    });
  }

  /** Pods or Jobs, while they are watched. */
  owned(kind: string): MirroredKind<Owned> | undefined {
    return this.#owned.get(kind);
  }

  /** Those that could hold a result of a namespace or, given none, of any. */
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
      for (const kind of this.#owned.values()) kind.stop();
      this.#owned.clear();
    } else if (states.includes('live') && this.#owned.size === 0) {
      for (const spec of ownedKinds) this.#watchOwned(spec);
    }
  }

  stop(): void {
    this.gatekeeper?.stop();
    for (const kind of [...this.#reports, ...this.#owned.values()]) kind.stop();
  }

  #feedFrom(kind: MirroredKind<Report>): void {
    const { attribution, onWork } = this.options;
    const cluster = this.cluster.name;
    const feed = {
      cluster,
      isStale(namespace: string) {
        const source = kind.sourceOf(cluster, namespace);
        return !source || !isCurrent(source);
      },
    };
    kind.subscribe(({ before, after }) => {
      attribution.set(feed, (after ?? before)!, after);
      onWork();
    });
  }

  #watchOwned(spec: KindSpec<Owned>): void {
    const { mirror, attribution, onWork } = this.options;
    const kind = mirror.watchIn(this.cluster.name, spec);
    this.#owned.set(spec.kind, kind);
    kind.subscribe(({ cluster, before, after }) => {
      const { namespace, name } = (after ?? before)!;
      attribution.touch({ cluster, namespace, kind: spec.kind, name });
      onWork();
    });
  }
}
