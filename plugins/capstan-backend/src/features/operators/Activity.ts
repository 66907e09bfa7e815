import type {
  Gap,
  OperatorInstall,
  OperatorManager,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  MirrorService,
  Reading,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  eventReadingOf,
  eventsAbout,
  leaderOf,
  leaseReadingOf,
  sortedSet,
} from '@capstan-gitops/core';
import { operatorGap } from './gaps';
import type { ClusterReads } from './ClusterReads';

/** Shorter than the pause between signals, so that each refetch reads the cluster again. */
const ACTIVITY_LIFE_MS = 10_000;
/** Where cert-manager and others keep their leases. */
const SYSTEM_NAMESPACE = 'kube-system';

const namespacePath = (root: string, namespace: string, plural: string) =>
  `${root}/namespaces/${encodeURIComponent(namespace)}/${plural}`;

function readingGaps(
  cluster: string,
  topic: 'leases' | 'events',
  readings: Reading<unknown>[],
): Gap[] {
  const failed = readings.find(reading => !reading.ok);
  if (!failed) return [];
  const what = topic === 'leases' ? 'Leases' : 'Events';
  const reason = failed.status === 403 ? undefined : failed.reason;
  return [operatorGap(cluster, topic, { what, reason })];
}

const valuesOf = <T>(readings: Reading<T[]>[]) =>
  readings.flatMap(reading => (reading.ok ? reading.value : []));

/** Reads operators' Leases and Events, which change too often to be watched. */
export class Activity {
  constructor(
    private readonly parts: { mirror: MirrorService; reads: ClusterReads },
  ) {}

  #watched(cluster: string, namespaces: string[]): string[] {
    const limit = this.parts.mirror
      .clusters()
      .find(it => it.name === cluster)?.namespaces;
    return sortedSet(namespaces).filter(it => limit?.includes(it) ?? true);
  }

  async leaders(cluster: string, managers: OperatorManager[]) {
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
      managers.map(async manager => {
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
    const failed = found.flatMap(it => it.readings);
    return {
      managers: found.map(it => it.manager),
      gaps: readingGaps(cluster, 'leases', failed),
    };
  }

  async events(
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
