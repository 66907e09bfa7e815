import {
  coreServices,
  createServiceFactory,
  createServiceRef,
} from '@backstage/backend-plugin-api';
import { readCapstanConfig } from '../config/readCapstanConfig';
import { graphServiceRef } from '../graph/service';
import { mirrorServiceRef } from '../mirror/service';
import { OperatorIndex } from './OperatorIndex';
import type { OperatorIndexService } from './types';

/**
 * The operators that this backend process sees, shared by all its plugins.
 *
 * @public
 */
export const operatorIndexServiceRef = createServiceRef<OperatorIndexService>({
  id: 'capstan.operators',
  scope: 'root',
  defaultFactory: async service =>
    createServiceFactory({
      service,
      deps: {
        config: coreServices.rootConfig,
        graph: graphServiceRef,
        mirror: mirrorServiceRef,
      },
      factory: ({ config, graph, mirror }) =>
        new OperatorIndex(mirror, graph, readCapstanConfig(config)),
    }),
});
