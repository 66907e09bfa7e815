import type {
  GraphChange,
  MirroredWorkloads,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  Emitter,
  getOrCreate,
  policyWarningsOf,
  reportKinds,
  ResultIndex,
  trivyKinds,
  type ReportSource,
  type ResultChanges,
} from '@capstan-gitops/core';

import type { SharedServices } from '../../services/SharedServices';
import { ClusterWatches, type WatchOptions } from './ClusterWatches';
import { GraphLookup } from './GraphLookup';
import { RelatedWorkloads } from './RelatedWorkloads';

interface LiveChange extends Pick<ResultChanges, 'changed' | 'news'> {
  /** Set when any placement may be affected: only in its times, by a source's state, or otherwise. */
  all?: 'times' | 'sources' | 'news';
}

const WEAKEST_FIRST = [undefined, 'times', 'sources', 'news'] as const;

/** Keeps the result index in step with this replica's mirror. */
export class LiveResults {
  readonly index: ResultIndex;
  readonly lookup: GraphLookup;
  readonly #clusters = new Map<string, ClusterWatches>();
  readonly #changes = new Emitter<[change: LiveChange]>();
  readonly onChange = this.#changes.subscribe;
  readonly #options: WatchOptions;
  readonly #unsubscribe: (() => void)[] = [];
  #all: LiveChange['all'];
  #due?: NodeJS.Immediate;

  constructor({ config, graph, mirror, operators }: SharedServices) {
    const related = new RelatedWorkloads(graph, operators, config.workloads);
    this.lookup = new GraphLookup(graph, related);
    this.index = new ResultIndex(this.lookup, graph.components.newMap);
    this.#options = {
      mirror,
      graph,
      index: this.index,
      reportKinds: [...reportKinds(), ...trivyKinds()],
      readsGatekeeper: config.policy.gatekeeper.enabled,
      onDirty: () => this.#schedule(),
      onAuditChange: isNews => this.#schedule(isNews ? 'news' : 'times'),
    };
    this.#onSources();
    graph.onWorkloadKind(kind => this.#followWarnings(kind));
    this.#unsubscribe.push(
      this.#followReplicaSets(),
      graph.onChange(change => this.#onWorkloads(change)),
      mirror.onSourcesChange(() => this.#onSources()),
      mirror.crds().subscribe(({ cluster, before, after }) => {
        const { name } = (after ?? before)!;
        const { gatekeeper } = this.watchesOf(cluster) ?? {};
        gatekeeper?.constraintKinds.noteCrd(name, after !== undefined);
      }),
      operators.onChange(({ tieKeys, workload }) => {
        if (workload) this.#relink(workload.cluster);
        if (tieKeys)
          for (const name of this.#clusters.keys()) this.#relink(name);
      }),
    );
  }

  watchesOf(cluster: string): ClusterWatches | undefined {
    return this.#clusters.get(cluster);
  }

  /** Does the work that is due, so that a read sees all that the mirror holds. */
  flush(): void {
    if (!this.#due) return;
    clearImmediate(this.#due);
    const { haveGapsChanged, ...changes } = this.index.flush();
    const all = haveGapsChanged ? 'news' : this.#all;
    this.#due = undefined;
    this.#all = undefined;
    this.#changes.emit({ ...changes, all });
  }

  stop(): void {
    for (const unsubscribe of this.#unsubscribe) unsubscribe();
    for (const watches of this.#clusters.values()) watches.stop();
  }

  #schedule(all?: LiveChange['all']): void {
    if (WEAKEST_FIRST.indexOf(all) > WEAKEST_FIRST.indexOf(this.#all))
      this.#all = all;
    this.#due ??= setImmediate(() => this.flush());
  }

  #onSources(): void {
    const supplied = this.#options.mirror.clusters();
    for (const [name, watches] of this.#clusters) {
      if (supplied.some(cluster => cluster.name === name)) continue;
      this.#clusters.delete(name);
      watches.stop();
    }
    for (const cluster of supplied) {
      const watches =
        this.#clusters.get(cluster.name) ??
        new ClusterWatches(cluster, this.#options);
      this.#clusters.set(cluster.name, watches);
      watches.refresh();
    }
    this.index.touchSources();
    this.#schedule('sources');
  }

  #onWorkloads({ objects, declarations }: GraphChange): void {
    for (const object of objects) {
      this.index.touch(object);
      if (declarations) this.index.touchLabels(object);
    }
    if (declarations)
      for (const name of new Set(objects.map(it => it.cluster)))
        this.#relink(name);
    this.#schedule();
  }

  #relink(cluster: string): void {
    this.lookup.related.invalidate(cluster);
    this.index.touchLinks(cluster);
    this.#schedule();
  }

  /** A new ReplicaSet can retire its siblings, so their owner is touched too. */
  #followReplicaSets(): () => void {
    const { mirrored } = this.lookup.replicaSets;
    return mirrored.subscribe(({ cluster, before, after }) => {
      const { namespace, name } = (after ?? before)!;
      const place = { cluster, namespace };
      const kind = this.#options.graph.refKindOf(mirrored.spec);
      this.index.touch({ ...place, ...kind, name });
      for (const owner of [before?.owner ?? [], after?.owner ?? []].flat()) {
        // An owner reference is kept without its group, so each kind of that name is touched.
        this.index.touch({ ...place, ...owner });
        for (const { refKind } of this.lookup.kindsNamed(owner.kind))
          this.index.touch({ ...place, ...owner, ...refKind });
      }
      this.#schedule();
    });
  }

  /** A workload's annotation of warnings is indexed like a report about the workload. */
  #followWarnings(kind: MirroredWorkloads): void {
    const sources = new Map<string, ReportSource>();
    const sourceIn = (cluster: string): ReportSource => ({
      cluster,
      read: (namespace, name) =>
        policyWarningsOf(kind.spec, kind.get(cluster, namespace, name)),
      isStale: namespace => kind.sourceOf(cluster, namespace)?.state !== 'live',
    });
    const unsubscribe = kind.subscribe(({ cluster, before, after }) => {
      if (after)
        this.watchesOf(cluster)?.gatekeeper?.noteWorkload(after.createdAt);
      if (before?.policyWarnings === after?.policyWarnings) return;
      this.index.set(
        getOrCreate(sources, cluster, () => sourceIn(cluster)),
        (after ?? before)!,
        policyWarningsOf(kind.spec, before),
        policyWarningsOf(kind.spec, after),
      );
      this.#schedule();
    });
    this.#unsubscribe.push(unsubscribe);
  }
}
