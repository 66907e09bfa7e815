import { createBackendFeatureLoader } from '@backstage/backend-plugin-api';
import { dirname, join } from 'node:path';

const POLL_MS = 100;

/**
 * Has the catalog look for entities to process and stitch ten times a second, so that a
 * test does not wait up to two seconds for each change. Backstage has no setting for the
 * processing loop, so this wraps the function that starts both loops.
 */
export default createBackendFeatureLoader({
  loader() {
    const dist = dirname(require.resolve('@backstage/plugin-catalog-backend'));
    const pipelines = require(join(dist, 'processing/TaskPipeline.cjs.js'));
    pipelines.startSlowly ??= pipelines.startTaskPipeline;
    pipelines.startTaskPipeline = (options: object) =>
      pipelines.startSlowly({ ...options, pollingIntervalMs: POLL_MS });
    return [];
  },
});
