import type {
  EntitySource,
  MirroredKind,
  EntityPlanner,
  PublishedHold,
  StoredMap,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Declared } from '@capstan-gitops/core';
import type { LeaderServices } from '../LeaderServices';
import { TableMap } from '../store/TableMap';
import { ClusterRemovals, type StoredCluster } from './ClusterRemovals';
import { ClusterStatus } from './ClusterStatus';
import { Tombstones, type Tombstone } from './Tombstones';

const STEP_MS = 200;
const REVIEW_MS = 1_000;

export interface RemovalOptions extends LeaderServices {
  /** Namespaces and workloads. */
  kinds: MirroredKind<Declared>[];
  /** False while some source cannot say which entities depend on its objects. */
  knowsAllDependents(): boolean;
}

/** The removal rules, their stored state, and the source that times and publishes holds. */
export async function loadRemovals(options: RemovalOptions) {
  const { kinds, mirror, tables } = options;
  const clusters = await TableMap.load(
    tables.open<StoredCluster>('capstan_clusters'),
  );
  const tombstones = await TableMap.load(
    tables.open<Tombstone>('capstan_tombstones'),
    { offHeap: true },
  );
  const published = await TableMap.load(tables.holds);
  const rules = new ClusterRemovals({
    ...options,
    status: new ClusterStatus(mirror, kinds),
    stored: clusters,
    tombstones: new Tombstones(tombstones),
  });
  const holdSource: EntitySource = {
    id: 'holds',
    start: async ({ requestPlan }) =>
      holdPlanner(options, rules, published, requestPlan),
  };
  return { rules, holdSource, maps: [clusters, tombstones, published] };
}

/**
 * Times graces and holds, and publishes the holds. It changes no entity.
 * It must plan last, since it asks the other sources which entities a cluster has.
 */
function holdPlanner(
  { metrics, mirror, tables }: LeaderServices,
  removals: ClusterRemovals,
  published: StoredMap<PublishedHold>,
  requestPlan: () => void,
): EntityPlanner {
  const timers: NodeJS.Timeout[] = [];
  /** Whether what is published may be out of date. */
  let isBehind = true;
  let isReading = false;

  /** Returns whether there is anything to save. */
  function publish(): boolean {
    isBehind = false;
    const holds = removals.holds();
    const counts = new Map(mirror.clusters().map(({ name }) => [name, 0]));
    for (const [name, { hold }] of holds) counts.set(name, hold.entities);
    metrics.setHeld(counts);

    const names = [...new Set([...published.values.keys(), ...holds.keys()])];
    return names.filter(it => published.set(it, holds.get(it))).length > 0;
  }

  function step(): void {
    const identified = mirror
      .clusters()
      .filter(it => removals.identify(it.name));
    removals.step();
    if (!removals.record() && identified.length === 0) return;
    publish();
    requestPlan();
  }

  /** Publishes what has changed, and reads the confirmations that any replica may have stored. */
  async function review(): Promise<void> {
    if (isBehind && publish()) requestPlan();
    if (published.values.size === 0 || isReading) return;
    isReading = true;
    // The lease reports a database that is away, and the next review reads again.
    const confirmed = await tables.confirmations.all().catch(() => []);
    for (const [cluster, id] of confirmed) removals.confirm(cluster, id);
    isReading = false;
  }

  return {
    async plan() {
      // The holds are saved in one transaction with the objects that they cover.
      removals.record();
      // Another source's plan may have moved a held object to another entity.
      isBehind = true;
      if (timers.length > 0) return;
      publish();
      timers.push(setInterval(step, STEP_MS), setInterval(review, REVIEW_MS));
    },
    get: () => undefined,
    stop() {
      timers.forEach(clearInterval);
      metrics.setHeld(new Map());
    },
  };
}
