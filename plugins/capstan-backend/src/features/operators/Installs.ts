import {
  isCurrent,
  type OperatorInstall,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  CapstanConfig,
  OperatorCluster,
  OperatorIndexService,
  OwnedObjects,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  absencesOf,
  installPartsOf,
  objectKey,
  presencesOf,
  topicsBehind,
  verdictOf,
  type InstallContext,
  type OperatorIdentity,
  type Presence,
  type ReplicaSet,
} from '@capstan-gitops/core';
import type { Subscriptions } from '../../subscriptions/Subscriptions';
import type { Activity } from './Activity';
import { expiryOf } from './certificates';
import { crdStaleness, type Directory } from './Directory';
import { evidenceGaps } from './gaps';

/** One operator in one cluster. */
export interface Located extends Presence {
  cluster: OperatorCluster;
}

interface InstallsParts {
  activity: Activity;
  config: CapstanConfig;
  directory: Directory;
  operators: OperatorIndexService;
  subscriptions: Subscriptions;
  replicaSets?: OwnedObjects<ReplicaSet>;
}

/** Only a package describes itself. Otherwise the last cluster speaks, as in the catalog. */
export function identityAmong(all: Located[]): OperatorIdentity {
  const described = all.findLast(({ offers }) =>
    offers.some(it => it.evidence.type === 'olm'),
  );
  const offering = all.findLast(it => it.offers.length > 0);
  return (described ?? offering ?? all[all.length - 1]).operator;
}

/** Judges operators, in the same way for every page. */
export class Installs {
  constructor(private readonly parts: InstallsParts) {}

  /** By the operator's id, in the order of environments. */
  locate(): Map<string, Located[]> {
    const all = this.parts.operators.clusters().flatMap(cluster => {
      const found = presencesOf(cluster.crds().values(), cluster.evidence());
      return Array.from(found.values(), it => ({ ...it, cluster }));
    });
    return Map.groupBy(all, it => it.operator.id);
  }

  /**
   * From the mirror alone, so without its leaders.
   *
   * @param everywhere - The same operator in all clusters.
   */
  glance(here: Located, everywhere: Located[]): OperatorInstall {
    const { known, absences } = this.#describe(here, everywhere);
    return { ...known, ...verdictOf(known, absences) };
  }

  async examine(
    here: Located,
    everywhere: Located[],
    withEvents: boolean,
  ): Promise<OperatorInstall> {
    const { activity } = this.parts;
    const { known, absences } = this.#describe(here, everywhere);
    if (known.stale) return { ...known, ...verdictOf(known, absences) };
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
    return { ...install, ...verdictOf(install, absences) };
  }

  #describe(here: Located, everywhere: Located[]) {
    const { config, directory, subscriptions } = this.parts;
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
      apis: directory.describe(cluster, offers),
      gaps: evidenceGaps(cluster, config),
      ...parts,
      stale: crdStaleness(cluster),
    };
    const runsIn =
      parts.managers.length === 0 && this.#mayHaveInstances(here)
        ? everywhere.find(there => this.#wouldShow(cluster, there))
        : undefined;
    const absences = absencesOf(here, parts, {
      knows: context.knows,
      runsIn: runsIn?.cluster.name,
    });
    return { known, absences };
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
  #mayHaveInstances({ cluster, offers }: Located): boolean {
    return offers.some(({ crd }) => {
      const sources = cluster.instanceSources(crd.name);
      return (
        sources.length === 0 ||
        sources.some(it => it.objects > 0 || !isCurrent(it))
      );
    });
  }

  /** Whether the manager that another cluster has would be seen in this one. */
  #wouldShow(cluster: OperatorCluster, { offers }: Located): boolean {
    return offers.some(
      ({ evidence, managers }) =>
        managers.length > 0 &&
        topicsBehind(evidence.type)
          .flatMap(topic => cluster.sources(topic))
          .every(source => isCurrent(source) && !source.namespace),
    );
  }
}
