import {
  isCurrent,
  type OperatorGap,
  type OperatorInstall,
  type OperatorManager,
  type OperatorResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  CapstanConfig,
  MirrorService,
  OperatorCluster,
  OperatorFleetService,
  Reading,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  eventReadingOf,
  eventsAbout,
  installPartsOf,
  leaderOf,
  leaseReadingOf,
  sortedSet,
  verdictOf,
  type AttributedCrd,
} from '@capstan-gitops/core';
import { expiryOf } from './certificates';
import {
  crdStaleness,
  identityAmong,
  offersIn,
  type Directory,
} from './Directory';
import { evidenceGaps, operatorGap } from './gaps';
import type { Readers } from './Readers';
import type { Reads } from './Reads';

/** Shorter than the pause between signals, so that each brings news. */
const ACTIVITY_LIFE_MS = 10_000;
/** Where cert-manager and others keep their leases. */
const SYSTEM_NAMESPACE = 'kube-system';

interface OperatorPagesParts {
  config: CapstanConfig;
  directory: Directory;
  mirror: MirrorService;
  operators: OperatorFleetService;
  readers: Readers;
  reads: Reads;
}

const namespacePath = (root: string, namespace: string, plural: string) =>
  `${root}/namespaces/${encodeURIComponent(namespace)}/${plural}`;

function readingGaps(
  cluster: string,
  topic: 'leases' | 'events',
  readings: Reading<unknown>[],
): OperatorGap[] {
  const failed = readings.find(reading => !reading.ok);
  if (!failed) return [];
  const what = topic === 'leases' ? 'Leases' : 'Events';
  const reason = failed.status === 403 ? undefined : failed.reason;
  return [operatorGap(cluster, topic, { what, reason })];
}

const valuesOf = <T>(readings: Reading<T[]>[]) =>
  readings.flatMap(reading => (reading.ok ? reading.value : []));

/** Answers an operator's page. */
export class OperatorPages {
  constructor(private readonly parts: OperatorPagesParts) {}

  /** Without installs, it knows no more of the operator than its id. */
  async read(id: string, mayReadEvents: boolean): Promise<OperatorResponse> {
    const { config, directory, operators, readers } = this.parts;
    readers.noteOperators();
    const clusters = operators
      .clusters()
      .map(cluster => ({ cluster, offers: offersIn(cluster).get(id) ?? [] }));
    const all = clusters.flatMap(it => it.offers);
    const identity = all.length > 0 ? identityAmong(all) : { id, title: id };
    return {
      ...directory.nameOf(identity),
      description: identity.description,
      provider: identity.provider,
      links: identity.links ?? [],
      mayReadEvents,
      sources: clusters.flatMap(it => it.cluster.sources('crds')),
      gaps: clusters
        .filter(it => it.offers.length === 0)
        .flatMap(it => evidenceGaps(it.cluster, config)),
      installs: await Promise.all(
        clusters
          .filter(it => it.offers.length > 0)
          .map(it => this.#install(it.cluster, it.offers, mayReadEvents)),
      ),
    };
  }

  async #install(
    cluster: OperatorCluster,
    offers: AttributedCrd[],
    mayReadEvents: boolean,
  ): Promise<OperatorInstall> {
    const { config, directory, readers } = this.parts;
    const sources = cluster.sources('managers');
    const parts = installPartsOf(offers, {
      evidence: cluster.evidence(),
      knows(namespace) {
        const own = sources.filter(
          source => (source.namespace ?? namespace) === namespace,
        );
        return own.length > 0 && own.every(isCurrent);
      },
      expiryOf,
      now: Date.now(),
    });
    readers.noteOperators(
      parts.managers.map(it => ({ ...it, cluster: cluster.name })),
    );
    const stale = crdStaleness(cluster);
    const known = {
      cluster: cluster.name,
      environment: config.workloads.clusterEnvironments.get(cluster.name),
      apis: directory.describe(cluster, offers),
      gaps: evidenceGaps(cluster, config),
      ...parts,
      stale,
    };
    if (stale) return { ...known, ...verdictOf(known) };

    const [leaders, events] = await Promise.all([
      this.#leaders(cluster.name, parts.managers),
      mayReadEvents ? this.#events(cluster.name, parts) : undefined,
    ]);
    const install = {
      ...known,
      managers: leaders.managers,
      events: events?.events,
      gaps: [...known.gaps, ...leaders.gaps, ...(events?.gaps ?? [])],
    };
    return { ...install, ...verdictOf(install) };
  }

  #watched(cluster: string, namespaces: string[]): string[] {
    const limit = this.parts.mirror
      .clusters()
      .find(it => it.name === cluster)?.namespaces;
    return sortedSet(namespaces).filter(it => limit?.includes(it) ?? true);
  }

  async #leaders(cluster: string, unled: OperatorManager[]) {
    const leasesIn = (namespace: string) =>
      this.parts.reads.list({
        cluster,
        path: namespacePath(
          '/apis/coordination.k8s.io/v1',
          namespace,
          'leases',
        ),
        lifeMs: ACTIVITY_LIFE_MS,
        project: raw => leaseReadingOf(raw, Date.now()),
      });
    const found = await Promise.all(
      unled.map(async manager => {
        const places = [manager.namespace, SYSTEM_NAMESPACE];
        const readings = await Promise.all(
          this.#watched(cluster, places).map(leasesIn),
        );
        const leader = leaderOf(manager, valuesOf(readings));
        // The lease in use may be among those that could not be read.
        const isKnown = leader.state === 'held' || readings.every(it => it.ok);
        return isKnown
          ? { manager: { ...manager, leader }, readings: [] }
          : { manager, readings };
      }),
    );
    const doubts = found.flatMap(it => it.readings);
    return {
      managers: found.map(it => it.manager),
      gaps: readingGaps(cluster, 'leases', doubts),
    };
  }

  async #events(
    cluster: string,
    { managers, packages }: Pick<OperatorInstall, 'managers' | 'packages'>,
  ) {
    const subjects = [
      ...managers,
      ...packages.flatMap(({ method, namespace, name }) =>
        method === 'olm' && namespace && name
          ? [{ kind: 'ClusterServiceVersion', namespace, name }]
          : [],
      ),
    ];
    const namespaces = subjects.map(it => it.namespace);
    const readings = await Promise.all(
      this.#watched(cluster, namespaces).map(namespace =>
        this.parts.reads.list({
          cluster,
          path: namespacePath('/api/v1', namespace, 'events'),
          lifeMs: ACTIVITY_LIFE_MS,
          project: eventReadingOf,
        }),
      ),
    );
    const gaps = readingGaps(cluster, 'events', readings);
    return {
      events:
        gaps.length > 0 ? undefined : eventsAbout(subjects, valuesOf(readings)),
      gaps,
    };
  }
}
