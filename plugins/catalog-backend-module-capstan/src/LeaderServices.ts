import type { LoggerService } from '@backstage/backend-plugin-api';
import type { EntityProviderConnection } from '@backstage/plugin-catalog-node';
import type {
  CapstanConfig,
  EntitySource,
  GraphService,
  LeaderLease,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { CatalogFileReader } from './files/CatalogFileReader';
import type { Tables } from './store/tables';
import type { CatalogView } from './writer/CatalogView';
import type { ProcessingQueue } from './writer/ProcessingQueue';
import type { WriterMetrics } from './writer/WriterMetrics';

/** What the parts of the elected replica share. */
export interface LeaderServices {
  config: CapstanConfig;
  connection: EntityProviderConnection;
  fileReader: CatalogFileReader;
  graph: GraphService;
  lease: LeaderLease;
  logger: LoggerService;
  metrics: WriterMetrics;
  mirror: MirrorService;
  processingQueue: ProcessingQueue;
  /** All but the workloads', in order of precedence and of planning. */
  sources: EntitySource[];
  tables: Tables;
  view: CatalogView;
}
