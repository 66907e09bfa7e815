import type { LoggerService } from '@backstage/backend-plugin-api';
import type { EntityProviderConnection } from '@backstage/plugin-catalog-node';
import type {
  CapstanConfig,
  EntitySource,
  GraphService,
  InstanceLinks,
  LeaderLease,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { CatalogFileReader } from './files/CatalogFileReader';
import type { Tables } from './store/tables';
import type { CatalogView } from './writer/CatalogView';
import type { ProcessingQueue } from './writer/ProcessingQueue';
import type { WriterMetrics } from './writer/WriterMetrics';

/** What planning needs. None of it can write, so a preview has it too. */
export interface PlanningServices {
  config: CapstanConfig;
  fileReader: CatalogFileReader;
  graph: GraphService;
  instances: InstanceLinks;
  logger: LoggerService;
  mirror: MirrorService;
  /** All but the workloads', in order of precedence and of planning. */
  sources: EntitySource[];
  view: CatalogView;
}

/** What the parts of the elected replica share. */
export interface LeaderServices extends PlanningServices {
  connection: EntityProviderConnection;
  lease: LeaderLease;
  metrics: WriterMetrics;
  processingQueue: ProcessingQueue;
  tables: Tables;
}
