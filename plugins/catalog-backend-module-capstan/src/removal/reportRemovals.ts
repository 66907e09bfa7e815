import type { LoggerService } from '@backstage/backend-plugin-api';
import { chunks } from '../store/JsonTable';
import type { WriterMetrics } from '../writer/WriterMetrics';

const REFS_PER_LINE = 50;

/** Names every entity that Capstan has taken out of the catalog. */
export function reportRemovals(
  entityRefs: string[],
  logger: LoggerService,
  metrics: WriterMetrics,
): void {
  metrics.countRemovals(entityRefs.length);
  for (const refs of chunks(entityRefs, REFS_PER_LINE))
    logger.info(`Removed from the catalog: ${refs.join(', ')}`);
}
