import { coreServices } from '@backstage/backend-plugin-api';
import type {
  ObjectRef,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  byEnvironment,
  InstanceIndex,
  matchesGroup,
  Emitter,
  type Attribution,
  type CrdSummary,
  type CrdUse,
  type LinkedWorkload,
  type Workload,
} from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import {
  readCapstanConfig,
  type CapstanConfig,
} from '../config/readCapstanConfig';
import type { GraphService } from '../graph/GraphService';
import { graphServiceRef } from '../graph/service';
import type { MirroredWorkloads } from '../graph/types';
import {
  infrastructureIndexServiceRef,
  type InfrastructureIndexService,
} from '../infrastructure/InfrastructureIndexService';
import { mirrorServiceRef } from '../mirror/service';
import type { MirrorService } from '../mirror/types';
import { rootServiceRef } from '../rootServiceRef';
import { ApplicationCheck } from './ApplicationCheck';
import { ClusterOperators } from './ClusterOperators';
import { isSettled } from '../mirror/settled';
import {
  packageFaults,
  type PackageFault,
  type PackageNeeds,
} from './packageFaults';
import type { OperatorChange, OperatorCluster } from './types';
import { canBeManager } from './workloadEvidence';

/** All of a workload that can link it to an operator or an instance. */
const linksOf = (it?: Workload) => [it?.uid, it?.declaration, it?.runtime];

/**
 * The operators, CRDs and instances of all clusters. There is one per backend process.
 *
 * @public
 */
export class OperatorIndexService {
  readonly isEnabled: boolean;
  readonly instances: InstanceIndex;
  readonly #clusters = new Map<string, ClusterOperators>();
  readonly #changes = new Emitter<[change: OperatorChange]>();
  /** Returns the function that unsubscribes. */
  readonly onChange = this.#changes.subscribe;
  readonly #applications?: ApplicationCheck;

  constructor(
    private readonly mirror: MirrorService,
    private readonly graph: GraphService,
    private readonly config: CapstanConfig,
    private readonly infrastructure?: InfrastructureIndexService,
  ) {
    this.isEnabled = config.operators.enabled && config.workloads.enabled;
    this.instances = new InstanceIndex(
      {
        instanceLabelKeys: config.rollouts.argocd.instanceLabelKeys,
        deliveryMarkOf: labels => graph.deliveryMarkOf(labels),
        extraKinds: config.workloads.extraKinds,
      },
      (object, mark) => this.#applications?.confirms(object, mark) ?? false,
    );
    if (!this.isEnabled) return;
    graph.onWorkloadKind(kind => this.#followWorkloads(kind));
    this.#applications = new ApplicationCheck(mirror, config, tieKeys =>
      this.#changes.emit({ tieKeys }),
    );
    infrastructure?.onChange(({ clusters }) => {
      for (const name of clusters)
        this.#clusters.get(name)?.onDefinitionsChange();
    });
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

  /** The packages that an object relies on, and that do not serve. None while that cannot be read. */
  packageFaults(cluster: string, needs: PackageNeeds): PackageFault[] {
    const found = this.#clusters.get(cluster);
    return found ? packageFaults(found, needs) : [];
  }

  /** The workloads that the mirror holds, among the given ones. */
  workloads(objects: ObjectRef[]): LinkedWorkload[] {
    return objects.flatMap(object => {
      const workload = this.graph.workload(object);
      return workload ? [{ object, workload }] : [];
    });
  }

  /** The workloads and Argo CD Applications that link a cluster's instances to components. */
  linkSources(cluster: string): SourceState[] {
    return [
      ...this.graph.sources().filter(source => source.cluster === cluster),
      ...(this.#applications?.sources() ?? []),
    ];
  }

  /** Whether all sources that could show a use, or its absence, are current. */
  isCertain({ crd, cluster: name, namespace, ...use }: CrdUse): boolean {
    const { operators, retiredClusters } = this.config;
    const group = crd.slice(crd.indexOf('.') + 1);
    if (!matchesGroup(operators.instances.groups, group)) return true;
    const cluster = this.#clusters.get(name);
    if (!cluster) return retiredClusters.includes(name);
    const own = cluster.instanceSources(crd);
    const via = use.via && this.graph.sourceOf({ ...use.via, cluster: name });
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

  #toolOf(
    cluster: string,
    { group, kind }: CrdSummary,
  ): Attribution | undefined {
    const defined = this.infrastructure?.instanceKindOf({
      cluster,
      group,
      kind,
    });
    const tool =
      defined?.provider ??
      [...(this.infrastructure?.definitions().keys() ?? [])].find(it =>
        matchesGroup([`*.${it.definitionKind.group}`], group),
      );
    if (!tool) return undefined;
    const { id, title, definitionKind } = tool;
    const evidence: Attribution['evidence'] = defined
      ? {
          type: 'definition',
          detail: `The ${definitionKind.kind} ${defined.definition} made it.`,
        }
      : { type: 'well-known', detail: `${group} is a group of ${title}.` };
    return { operator: { id, title }, evidence, managers: [] };
  }

  #followWorkloads(mirrored: MirroredWorkloads): void {
    const { refKind } = mirrored.spec;
    const isManagerKind = canBeManager(mirrored);
    mirrored.subscribe(({ cluster, before, after }) => {
      const owners = (after ?? before)!.runtime?.owners;
      if (isManagerKind && this.#clusters.get(cluster)?.isPackage(owners))
        this.#changes.emit({ isOperatorPart: true });
      if (isDeepStrictEqual(linksOf(before), linksOf(after))) return;
      const { namespace, name } = (after ?? before)!;
      const hasNewAccount =
        before?.runtime?.serviceAccount !== after?.runtime?.serviceAccount;
      if (isManagerKind || hasNewAccount)
        this.#clusters.get(cluster)?.touch(true);
      this.#changes.emit({
        workload: { cluster, namespace, ...refKind, name },
      });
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
        graph: this.graph,
        instances: this.instances,
        packageKinds: () =>
          [...(this.infrastructure?.definitions().keys() ?? [])].flatMap(
            it => it.packageKinds ?? [],
          ),
        toolOf: crd => this.#toolOf(name, crd),
        clusters: () => [...this.#clusters.values()],
        emit: change => this.#changes.emit(change),
      });
      this.#clusters.set(name, cluster);
    }
    for (const cluster of this.#clusters.values()) cluster.onSourcesChange();
  }
}

/**
 * The operators that this backend process sees, shared by all its plugins.
 *
 * @public
 */
export const operatorIndexServiceRef = rootServiceRef('capstan.operators', {
  deps: {
    config: coreServices.rootConfig,
    graph: graphServiceRef,
    infrastructure: infrastructureIndexServiceRef,
    mirror: mirrorServiceRef,
  },
  factory: ({ config, graph, infrastructure, mirror }) =>
    new OperatorIndexService(
      mirror,
      graph,
      readCapstanConfig(config),
      infrastructure,
    ),
});
