import type {
  ObjectRef,
  Placement,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  CapstanConfig,
  MirrorService,
  OwnedObjects,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  analysisRunKind,
  experimentKind,
  replicaSetKind,
  revisionsOf,
  rolloutDetails,
  versionsOf,
  type Controller,
  type Experiment,
  type KindSpec,
  type Owned,
  type ReplicaSet,
  type RolloutState,
  type Run,
  type Workload,
} from '@capstan-gitops/core';
import { borrowedBy } from '../../../workloads/borrowedBy';
import { toPlacement } from '../../../workloads/deploymentsOf';
import type { WorkloadIndex, Placed } from '../../../workloads/WorkloadIndex';
import { Applications } from './Applications';
import { gapOf } from './gaps';

interface DetailChange {
  /** Workloads, or what {@link Details.relatedTo} gives for them. */
  objects: ObjectRef[];
  /** Whether it can show in a row of the Environments list. */
  showsInList: boolean;
}

const KINDS_WITH_HISTORY = ['Deployment', 'Rollout'];

/** Joins a placement with its ReplicaSets, analysis and Argo CD Application. */
export class Details {
  readonly #listeners: ((change: DetailChange) => void)[] = [];
  readonly #replicaSets: OwnedObjects<ReplicaSet>;
  readonly #experiments: OwnedObjects<Experiment>;
  readonly #runs: OwnedObjects<Run>;
  readonly #applications?: Applications;

  constructor(
    mirror: MirrorService,
    private readonly workloads: WorkloadIndex,
    config: CapstanConfig,
  ) {
    const experiments = mirror.watch(experimentKind);
    const watchOwned = <T extends Owned>(
      spec: KindSpec<T>,
      onChange: (cluster: string, namespace: string, by: Controller) => void,
    ) => {
      const owned = workloads.graph.watchOwned(spec);
      owned.mirrored.subscribe(({ cluster, before, after }) => {
        for (const it of [before, after])
          if (it?.owner) onChange(cluster, it.namespace, it.owner);
      });
      return owned;
    };
    const onAnalysis = (cluster: string, namespace: string, by: Controller) => {
      const owner =
        by.kind === 'Experiment'
          ? experiments.get(cluster, namespace, by.name)?.owner
          : by;
      if (owner) this.#ownerChanged(cluster, namespace, owner, false);
    };
    this.#experiments = watchOwned(experimentKind, onAnalysis);
    this.#runs = watchOwned(analysisRunKind, onAnalysis);
    this.#replicaSets = watchOwned(
      replicaSetKind,
      (cluster, namespace, owner) =>
        this.#ownerChanged(cluster, namespace, owner, true),
    );
    if (config.rollouts.argocd.enabled) {
      this.#applications = new Applications(mirror, config, objects =>
        this.#emit({ objects, showsInList: true }),
      );
    }
  }

  onChange(listener: (change: DetailChange) => void): void {
    this.#listeners.push(listener);
  }

  /** The sources that rows of the Environments list draw on. */
  listSources(): SourceState[] {
    return [
      ...this.#replicaSets.mirrored.sources(),
      ...(this.#applications?.sources() ?? []),
    ];
  }

  sources(): SourceState[] {
    return [
      ...this.listSources(),
      ...this.#runs.mirrored.sources(),
      ...this.#experiments.mirrored.sources(),
    ];
  }

  /** What else shows on a placement, beside what it owns. */
  relatedTo(placed: Placed): ObjectRef[] {
    const { object, workload } = placed;
    if (!workload) return [];
    return [
      ...(this.#applications?.refsFrom(object, workload.declaration) ?? []),
      borrowedBy(placed) ?? [],
    ].flat();
  }

  /** Nothing while they cannot be read. */
  replicaSetsOf(
    { cluster, namespace }: ObjectRef,
    workload: Workload,
  ): readonly ReplicaSet[] | undefined {
    return this.#replicaSets.mirrored.sourceOf(cluster, namespace)?.listed
      ? this.#replicaSets.ownedBy(cluster, workload)
      : undefined;
  }

  describe(placed: Placed): Placement {
    const placement = toPlacement(this.workloads, placed);
    const { object, workload } = placed;
    if (!workload) return placement;
    const { cluster, namespace, kind } = object;
    const { argo, gap } =
      this.#applications?.find(object, workload.declaration) ?? {};
    const gaps = [gap];
    placement.argo = argo;

    const replicaSets = this.replicaSetsOf(object, workload);
    if (KINDS_WITH_HISTORY.includes(kind)) {
      const source = this.#replicaSets.mirrored.sourceOf(cluster, namespace);
      placement.revisions =
        replicaSets && revisionsOf(replicaSets, workload.rollout);
      gaps.push(gapOf('revisions', [source]));
      if (workload.rollout) {
        Object.assign(
          placement,
          this.#rollout(object, workload, workload.rollout, replicaSets),
        );
        const sources = [this.#runs, this.#experiments].map(({ mirrored }) =>
          mirrored.sourceOf(cluster, namespace),
        );
        gaps.push(gapOf('analysis', sources));
      }
    }
    placement.versions = versionsOf(workload, placement.images, replicaSets);
    const present = gaps.filter(one => one !== undefined);
    return { ...placement, gaps: present.length > 0 ? present : undefined };
  }

  #rollout(
    object: ObjectRef,
    workload: Workload,
    state: RolloutState,
    replicaSets: readonly ReplicaSet[] | undefined,
  ): Pick<Placement, 'images' | 'rollout'> {
    const borrowed = borrowedBy({ object, workload });
    const images =
      [
        borrowed && this.workloads.workload(borrowed)?.status.images,
        workload.status.images,
        replicaSets?.find(({ hash }) => hash === state.currentHash)?.images,
      ].find(list => list?.length) ?? [];
    const experiments = this.#experiments.ownedBy(object.cluster, workload);
    const runs = [workload, ...experiments].flatMap(owner =>
      this.#runs.ownedBy(object.cluster, owner),
    );
    return {
      images,
      rollout: {
        ...rolloutDetails(state, { replicaSets, runs, experiments, images }),
        borrows: workload.declaration.workloadRef,
      },
    };
  }

  #ownerChanged(
    cluster: string,
    namespace: string,
    { kind, name, uid }: Controller,
    showsInList: boolean,
  ): void {
    const object = { cluster, namespace, kind, name };
    if (this.workloads.workload(object)?.uid === uid)
      this.#emit({ objects: [object], showsInList });
  }

  #emit(change: DetailChange): void {
    for (const listener of this.#listeners) listener(change);
  }
}
