import type {
  Gap,
  ObjectRef,
  OperatorInstall,
  OperatorManager,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Reading } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  eventReadingOf,
  eventsAbout,
  leaderOf,
  leaseReadingOf,
  sortedSet,
} from '@capstan-gitops/core';
import { collectionPath } from '../../utils/apiPaths';
import { operatorGap } from './gaps';
import type { DefinitionServices, OperatorServices } from './services';

// Operators' Leases and Events change too often to be watched, so they are read on demand.

/** Shorter than the pause between signals, so that each refetch reads the cluster again. */
const ACTIVITY_LIFE_MS = 10_000;
/** Where cert-manager and others keep their leases. */
const SYSTEM_NAMESPACE = 'kube-system';

const LEASES = { apiVersion: 'coordination.k8s.io/v1', plural: 'leases' };
const EVENTS = { apiVersion: 'v1', plural: 'events' };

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

/** Lists a kind in those of the namespaces that Capstan is not kept out of. */
function list<T>(
  { mirror, reads }: DefinitionServices,
  cluster: string,
  kind: typeof LEASES,
  namespaces: string[],
  project: (raw: unknown) => T | undefined,
) {
  const limit = mirror.clusters().find(it => it.name === cluster)?.namespaces;
  return Promise.all(
    sortedSet(namespaces)
      .filter(it => limit?.includes(it) ?? true)
      .map(it => collectionPath(kind, it))
      .map(path =>
        reads.list({ cluster, path, lifeMs: ACTIVITY_LIFE_MS, project }),
      ),
  );
}

export async function readLeaders(
  services: OperatorServices,
  cluster: string,
  managers: OperatorManager[],
) {
  const found = await Promise.all(
    managers.map(async manager => {
      const places = [manager.namespace, SYSTEM_NAMESPACE];
      const readings = await list(services, cluster, LEASES, places, raw =>
        leaseReadingOf(raw, Date.now()),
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

/** What the newest warning about a cluster-scoped object says, if Events can be read. */
export async function lastWarningAbout(
  services: DefinitionServices,
  object: ObjectRef,
): Promise<string | undefined> {
  const { cluster } = object;
  const readings = await list(
    services,
    cluster,
    EVENTS,
    ['default'],
    eventReadingOf,
  );
  const events = eventsAbout([object], valuesOf(readings));
  return events.find(it => it.type === 'Warning')?.message;
}

export async function readEvents(
  services: OperatorServices,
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
  const readings = await list(
    services,
    cluster,
    EVENTS,
    subjects.map(it => it.namespace),
    eventReadingOf,
  );
  const gaps = readingGaps(cluster, 'events', readings);
  return {
    events:
      gaps.length > 0 ? undefined : eventsAbout(subjects, valuesOf(readings)),
    gaps,
  };
}
