import {
  coreServices,
  createServiceFactory,
  createServiceRef,
} from '@backstage/backend-plugin-api';
import { readCapstanConfig } from '../config/readCapstanConfig';
import { mirrorServiceRef } from '../mirror/service';
import { createGraph } from './Graph';
import type { GraphService } from './types';

/**
 * The graph of this backend process, shared by all its plugins.
 *
 * @public
 */
export const graphServiceRef = createServiceRef<GraphService>({
  id: 'capstan.graph',
  scope: 'root',
  defaultFactory: async service =>
    createServiceFactory({
      service,
      deps: { config: coreServices.rootConfig, mirror: mirrorServiceRef },
      factory: ({ config, mirror }) =>
        createGraph(mirror, readCapstanConfig(config).workloads),
    }),
});
