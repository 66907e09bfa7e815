import {
  isCurrent,
  type OperatorInstall,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  OperatorCluster,
  OwnedObjects,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  configuredOwnerOf,
  installedOperators,
  installPartsOf,
  missingManagers,
  objectKey,
  topicsBehind,
  verdictOf,
  type InstallContext,
  type InstalledOperator,
  type OperatorIdentity,
  type ReplicaSet,
} from '@capstan-gitops/core';
import type { Ownership } from '../../ownership/Visibility';
import type { SharedServices } from '../../services/SharedServices';
import type { Activity } from './Activity';
import { expiryOf } from './certificates';
import type { ClusterReads } from './ClusterReads';
import { evidenceGaps } from './gaps';
import { crdStaleness, type OperatorNames } from './OperatorNames';

/** One operator in one cluster. */
export interface OperatorInCluster extends InstalledOperator {
  cluster: OperatorCluster;
}

interface InstallsParts extends SharedServices {
  activity: Activity;
  names: OperatorNames;
  replicaSets?: OwnedObjects<ReplicaSet>;
}

export interface OperatorServices extends InstallsParts {
  installs: Installs;
  reads: ClusterReads;
}

/** An OLM package's description is preferred. Otherwise the last cluster's is used, as in the catalog. */
export function identityAmong(all: OperatorInCluster[]): OperatorIdentity {
  const described = all.findLast(({ offers }) =>
    offers.some(it => it.evidence.type === 'olm'),
  );
  const offering = all.findLast(it => it.offers.length > 0);
  return (described ?? offering ?? all[all.length - 1]).operator;
}

/** An operator belongs to its entity or, without one, to the configured owner. */
export function ownershipOf(
  { config, names }: InstallsParts,
  id: string,
  everywhere: OperatorInCluster[],
): Ownership {
  const entityRef = names.recordedRefOf(id);
  if (entityRef) return { entityRef };
  const groups = everywhere.flatMap(it => it.offers).map(it => it.crd.group);
  const owner = configuredOwnerOf(groups, config.operators);
  const getsEntity = names.choice().operators.has(id);
  return getsEntity ? { owners: [owner] } : { maintainer: owner };
}

/** Works out each operator's release and health, in the same way for every page. */
export class Installs {
  constructor(private readonly parts: InstallsParts) {}

  /** By the operator's id, in the order of environments. */
  locate(): Map<string, OperatorInCluster[]> {
    const all = this.parts.operators.clusters().flatMap(cluster => {
      const found = installedOperators(
        cluster.crds().values(),
        cluster.evidence(),
      );
      return Array.from(found.values(), it => ({ ...it, cluster }));
    });
    return Map.groupBy(all, it => it.operator.id);
  }

  /**
   * An install as the mirror shows it, without Leases or Events.
   *
   * @param everywhere - The same operator in all clusters.
   */
  fromMirror(
    here: OperatorInCluster,
    everywhere: OperatorInCluster[],
  ): OperatorInstall {
    const { known, missing } = this.#describe(here, everywhere);
    return { ...known, ...verdictOf(known, missing) };
  }

  async withActivity(
    here: OperatorInCluster,
    everywhere: OperatorInCluster[],
    withEvents: boolean,
  ): Promise<OperatorInstall> {
    const { activity } = this.parts;
    const { known, missing } = this.#describe(here, everywhere);
    if (known.stale) return { ...known, ...verdictOf(known, missing) };
    const [leaders, events] = await Promise.all([
      activity.leaders(known.cluster, known.managers),
      withEvents ? activity.events(known.cluster, known) : undefined,
    ]);
    const install = {
      ...known,
      managers: leaders.managers,
      events: events?.events,
      gaps: [...known.gaps, ...leaders.gaps, ...(events?.gaps ?? [])],
    };
    return { ...install, ...verdictOf(install, missing) };
  }

  #describe(here: OperatorInCluster, everywhere: OperatorInCluster[]) {
    const { config, names, subscriptions } = this.parts;
    const { cluster, offers } = here;
    const context = this.#contextOf(cluster);
    const parts = installPartsOf(here, context);
    subscriptions.subscribe('operators', {
      keys: parts.managers.map(it =>
        objectKey({ ...it, cluster: cluster.name }),
      ),
    });
    const known = {
      cluster: cluster.name,
      environment: config.workloads.clusterEnvironments.get(cluster.name),
      apis: names.describe(cluster, offers),
      gaps: evidenceGaps(cluster, config),
      ...parts,
      stale: crdStaleness(cluster),
    };
    const runsIn =
      parts.managers.length === 0 && this.#mayHaveInstances(here)
        ? everywhere.find(there => this.#wouldShow(cluster, there))
        : undefined;
    const missing = missingManagers(here, parts, {
      knows: context.knows,
      runsIn: runsIn?.cluster.name,
    });
    return { known, missing };
  }

  #contextOf(cluster: OperatorCluster): InstallContext {
    const { replicaSets } = this.parts;
    const sources = cluster.sources('managers');
    return {
      evidence: cluster.evidence(),
      knows(namespace) {
        const own = sources.filter(
          source => (source.namespace ?? namespace) === namespace,
        );
        return own.length > 0 && own.every(isCurrent);
      },
      replicaSetsOf: workload =>
        replicaSets?.mirrored.sourceOf(cluster.name, workload.namespace)
          ?.state === 'live'
          ? replicaSets.ownedBy(cluster.name, workload)
          : [],
      expiryOf,
      now: Date.now(),
    };
  }

  /** CRDs that nobody uses need no manager. */
  #mayHaveInstances({ cluster, offers }: OperatorInCluster): boolean {
    return offers.some(({ crd }) => {
      const sources = cluster.instanceSources(crd.name);
      return (
        sources.length === 0 ||
        sources.some(it => it.objects > 0 || !isCurrent(it))
      );
    });
  }

  /** Whether the manager that another cluster has would be seen in this one. */
  #wouldShow(cluster: OperatorCluster, { offers }: OperatorInCluster): boolean {
    return offers.some(
      ({ evidence, managers }) =>
        managers.length > 0 &&
        topicsBehind(evidence.type)
          .flatMap(topic => cluster.sources(topic))
          .every(source => isCurrent(source) && !source.namespace),
    );
  }
}
