import type {
  ObjectRef,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  byEnvironment,
  InstanceIndex,
  matchesGroup,
  workloadKinds,
  type CrdUse,
  type LinkedWorkload,
  type Workload,
} from '@capstan-gitops/core';
import type { CapstanConfig } from '../config/readCapstanConfig';
import type { MirroredKind, MirrorService } from '../mirror/types';
import { ApplicationCheck } from './ApplicationCheck';
import {
  changedBeyond,
  ClusterOperators,
  MANAGER_KINDS,
} from './ClusterOperators';
import { isSettled } from './settled';
import type {
  OperatorChange,
  OperatorCluster,
  OperatorIndexService,
} from './types';

/** Follows the operators of every cluster, for both the catalog's writer and the routes. */
export class OperatorIndex implements OperatorIndexService {
  readonly isEnabled: boolean;
  readonly instances: InstanceIndex;
  readonly #clusters = new Map<string, ClusterOperators>();
  readonly #workloads = new Map<string, MirroredKind<Workload>>();
  readonly #listeners = new Set<(change: OperatorChange) => void>();
  readonly #applications?: ApplicationCheck;

  constructor(
    private readonly mirror: MirrorService,
    private readonly config: CapstanConfig,
  ) {
    this.isEnabled = config.operators.enabled && config.workloads.enabled;
    this.instances = new InstanceIndex(
      config.rollouts.argocd.instanceLabelKeys,
      (object, mark) => this.#applications?.confirms(object, mark) ?? false,
    );
    if (!this.isEnabled) return;
    for (const spec of workloadKinds(config.workloads))
      this.#followWorkloads(mirror.watch(spec));
    this.#applications = new ApplicationCheck(mirror, config, tieKeys =>
      this.#emit({ tieKeys }),
    );
    mirror.onSourcesChange(() => this.#followClusters());
    this.#followClusters();
  }

  /** In the order of their environments. */
  clusters(): OperatorCluster[] {
    const order = byEnvironment(this.config.workloads);
    return [...this.#clusters.values()].sort((a, b) => order(a.name, b.name));
  }

  cluster(name: string): OperatorCluster | undefined {
    return this.#clusters.get(name);
  }

  workloads(objects: ObjectRef[]): LinkedWorkload[] {
    return objects.flatMap(object => {
      const { cluster, namespace, kind, name } = object;
      const workload = this.#workloads.get(kind)?.get(cluster, namespace, name);
      return workload ? [{ object, workload }] : [];
    });
  }

  linkSources(cluster: string): SourceState[] {
    const workloads = [...this.#workloads.values()].flatMap(kind =>
      kind.sources(),
    );
    return [
      ...workloads.filter(source => source.cluster === cluster),
      ...(this.#applications?.sources() ?? []),
    ];
  }

  isCertain({ crd, cluster: name, namespace, ...use }: CrdUse): boolean {
    const { operators, retiredClusters } = this.config;
    const group = crd.slice(crd.indexOf('.') + 1);
    if (!matchesGroup(operators.instances.groups, group)) return true;
    const cluster = this.#clusters.get(name);
    if (!cluster) return retiredClusters.includes(name);
    const own = cluster.instanceSources(crd);
    const via =
      use.via &&
      this.#workloads.get(use.via.kind)?.sourceOf(name, use.via.namespace);
    return (
      // A CRD that exists and is not watched may still have its instances.
      (own.length > 0 ||
        (cluster.hasSettled('crds') && !cluster.crds().has(crd))) &&
      own.every(
        it => (it.namespace ?? namespace) !== namespace || isSettled(it),
      ) &&
      (!via || isSettled(via)) &&
      (!use.needsApplication || this.#applications!.hasSettled())
    );
  }

  onChange(listener: (change: OperatorChange) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  #emit(change: OperatorChange): void {
    for (const listener of this.#listeners) listener(change);
  }

  #followWorkloads(mirrored: MirroredKind<Workload>): void {
    const { kind } = mirrored.spec;
    this.#workloads.set(kind, mirrored);
    mirrored.subscribe(change => {
      const { cluster, before, after } = change;
      const { namespace, name } = (after ?? before)!;
      const isSlow = changedBeyond(change, 'status', 'rollout');
      const hasNewAccount =
        before?.runtime?.serviceAccount !== after?.runtime?.serviceAccount;
      if (MANAGER_KINDS.includes(kind) || hasNewAccount)
        this.#clusters.get(cluster)?.touch(isSlow);
      if (isSlow) this.#emit({ workload: { cluster, namespace, kind, name } });
    });
  }

  #followClusters(): void {
    const supplied = this.mirror.clusters();
    for (const [name, cluster] of this.#clusters) {
      if (supplied.some(it => it.name === name)) continue;
      this.#clusters.delete(name);
      cluster.stop();
    }
    for (const { name, namespaces } of supplied) {
      if (this.#clusters.has(name)) continue;
      const cluster = new ClusterOperators({
        name,
        // CRDs belong to the whole cluster, so Roles cannot grant them.
        isWatched:
          !namespaces || this.config.operators.namespaceLimitedClusters,
        config: this.config,
        mirror: this.mirror,
        workloads: this.#workloads,
        instances: this.instances,
        clusters: () => [...this.#clusters.values()],
        emit: change => this.#emit(change),
      });
      this.#clusters.set(name, cluster);
    }
    for (const cluster of this.#clusters.values()) cluster.onSourcesChange();
  }
}
