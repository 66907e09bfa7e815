import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  CapstanConfig,
  GraphChange,
  MirrorService,
  OperatorIndexService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  policyWarningsOf,
  ResultIndex,
  reportKinds,
  trivyKinds,
  type ResultChange,
  type Feed,
} from '@capstan-gitops/core';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';
import { ClusterWatches, type WatchOptions } from './ClusterWatches';
import { Owners } from './Owners';

interface FilingChange {
  changes: ResultChange[];
  /** Set when any placement may be affected. Changes of `sources` are signalled anyway. */
  sweep?: 'times' | 'sources' | 'news';
}

const SWEEPS = [undefined, 'times', 'sources', 'news'] as const;

/** This replica's live view of all policy results, filed by workload. */
export class FiledResults {
  readonly attribution: ResultIndex;
  readonly owners: Owners;
  readonly #clusters = new Map<string, ClusterWatches>();
  readonly #warningFeeds = new Map<string, Feed>();
  readonly #listeners: ((change: FilingChange) => void)[] = [];
  readonly #options: WatchOptions;
  readonly #unsubscribe: (() => void)[];
  #sweep: FilingChange['sweep'];
  #due?: NodeJS.Immediate;

  constructor(
    private readonly mirror: MirrorService,
    private readonly workloads: WorkloadIndex,
    operators: OperatorIndexService,
    config: CapstanConfig['policy'],
  ) {
    this.owners = new Owners(
      mirror,
      workloads,
      operators,
      ({ cluster, kind }) => this.#clusters.get(cluster)?.owned(kind),
    );
    this.attribution = new ResultIndex(this.owners);
    this.#options = {
      mirror,
      attribution: this.attribution,
      reportKinds: [...reportKinds(), ...trivyKinds()],
      readsGatekeeper: config.gatekeeper.enabled,
      onWork: () => this.#schedule(),
      onSweep: isNews => this.#schedule(isNews ? 'news' : 'times'),
    };
    this.owners.onReplicaSet(object => {
      this.attribution.touch(object);
      this.#schedule();
    });
    this.#onSources();
    for (const { object } of workloads.all()) this.#onWorkload(object);
    this.#unsubscribe = [
      workloads.onChange(change => this.#onWorkloads(change)),
      mirror.onSourcesChange(() => this.#onSources()),
      mirror.crds().subscribe(({ cluster, before, after }) => {
        const { name } = (after ?? before)!;
        this.watchesOf(cluster)?.gatekeeper?.constraintKinds.noteCrd(
          name,
          !!after,
        );
      }),
      operators.onChange(({ tieKeys, workload }) => {
        if (workload) this.#retie(workload.cluster);
        if (tieKeys)
          for (const name of this.#clusters.keys()) this.#retie(name);
      }),
    ];
  }

  onChange(listener: (change: FilingChange) => void): void {
    this.#listeners.push(listener);
  }

  watchesOf(cluster: string): ClusterWatches | undefined {
    return this.#clusters.get(cluster);
  }

  /** Does the work that is due, so that a read sees all that the mirror holds. */
  settle(): void {
    if (!this.#due) return;
    clearImmediate(this.#due);
    const { changes, haveGapsChanged } = this.attribution.settle();
    const sweep = haveGapsChanged ? 'news' : this.#sweep;
    this.#due = undefined;
    this.#sweep = undefined;
    for (const listener of this.#listeners) listener({ changes, sweep });
  }

  stop(): void {
    for (const unsubscribe of this.#unsubscribe) unsubscribe();
    this.#listeners.length = 0;
    for (const watches of this.#clusters.values()) watches.stop();
  }

  #schedule(sweep?: FilingChange['sweep']): void {
    if (SWEEPS.indexOf(sweep) > SWEEPS.indexOf(this.#sweep))
      this.#sweep = sweep;
    this.#due ??= setImmediate(() => this.settle());
  }

  #onSources(): void {
    const supplied = this.mirror.clusters();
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
    this.attribution.touchSources();
    this.#schedule('sources');
  }

  #onWorkloads({ objects, declarations }: GraphChange): void {
    if (declarations) this.owners.forgetLabels();
    for (const object of objects) {
      this.attribution.touch(object);
      if (declarations) this.attribution.touchLabels(object);
      this.#onWorkload(object);
    }
    if (declarations)
      for (const name of new Set(objects.map(it => it.cluster)))
        this.#retie(name);
    this.#schedule();
  }

  #onWorkload(object: ObjectRef): void {
    const createdAt = this.workloads.workload(object)?.createdAt ?? '';
    this.watchesOf(object.cluster)?.gatekeeper?.noteWorkload(createdAt);
    this.#fileWarnings(object);
  }

  #retie(cluster: string): void {
    this.owners.holders.forgetTies(cluster);
    this.attribution.touchTies(cluster);
    this.#schedule();
  }

  /** A workload's annotation is filed like a report about it. */
  #fileWarnings(object: ObjectRef): void {
    const { cluster, namespace, kind, name } = object;
    const key = `${kind} ${cluster}`;
    const feed = this.#warningFeeds.get(key) ?? {
      cluster,
      isStale: within =>
        this.workloads.sourceOf({ ...object, namespace: within })?.state !==
        'live',
    };
    this.#warningFeeds.set(key, feed);
    const checks = policyWarningsOf(
      this.workloads.workload(object)?.policyWarnings,
    );
    const subject = { namespace, kind, name };
    this.attribution.set(
      feed,
      object,
      checks && {
        checks,
        times: checks.map(() => 0),
        parts: [{ subject, indexes: [...checks.keys()] }],
      },
    );
  }
}
