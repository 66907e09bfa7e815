import type { LoggerService } from '@backstage/backend-plugin-api';
import type {
  CapstanConfig,
  EntitySource,
  MirroredKind,
  MirrorService,
  RemovalRules,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Declared } from '@capstan-gitops/core';
import { TableMap } from '../store/TableMap';
import type { Tables } from '../store/tables';
import type { WriterMetrics } from '../writer/WriterMetrics';
import { ClusterRemovals, type StoredCluster } from './ClusterRemovals';
import { ClusterStatus } from './ClusterStatus';
import { HoldPlanner } from './HoldPlanner';
import { Tombstones, type Tombstone } from './Tombstones';

export interface RemovalOptions {
  config: CapstanConfig;
  /** Namespaces and workloads. */
  kinds: MirroredKind<Declared>[];
  logger: LoggerService;
  metrics: Pick<WriterMetrics, 'setHeld'>;
  mirror: MirrorService;
  tables: Pick<Tables, 'confirmations' | 'holds' | 'open'>;
  /** False while some source cannot say which entities depend on its objects. */
  knowsAllDependents(): boolean;
}

/** The removal rules, their stored state, and the source that times and publishes holds. */
export async function loadRemovals(options: RemovalOptions): Promise<{
  rules: RemovalRules;
  maps: TableMap<unknown>[];
  holdSource: EntitySource;
}> {
  const { kinds, mirror, tables } = options;
  const clusters = await TableMap.load(
    tables.open<StoredCluster>('capstan_clusters'),
  );
  const tombstones = await TableMap.load(
    tables.open<Tombstone>('capstan_tombstones'),
    { offHeap: true },
  );
  const published = await TableMap.load(tables.holds);
  const removals = new ClusterRemovals({
    ...options,
    status: new ClusterStatus(mirror, kinds),
    stored: clusters,
    tombstones: new Tombstones(tombstones),
  });
  return {
    rules: removals,
    maps: [clusters, tombstones, published],
    holdSource: {
      id: 'holds',
      start: async ({ requestPlan }) =>
        new HoldPlanner({
          ...options,
          confirmations: tables.confirmations,
          published,
          removals,
          requestPlan,
        }),
    },
  };
}
