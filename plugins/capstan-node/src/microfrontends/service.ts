import {
  coreServices,
  createServiceFactory,
  createServiceRef,
} from '@backstage/backend-plugin-api';
import { graphServiceRef } from '../graph/service';
import { mirrorServiceRef } from '../mirror/service';
import { createMicrofrontendIndex } from './MicrofrontendIndex';
import type { MicrofrontendIndexService } from './types';

/**
 * The microfrontends that this backend process sees, shared by all its plugins.
 *
 * @public
 */
export const microfrontendIndexServiceRef =
  createServiceRef<MicrofrontendIndexService>({
    id: 'capstan.microfrontends',
    scope: 'root',
    defaultFactory: async service =>
      createServiceFactory({
        service,
        deps: {
          config: coreServices.rootConfig,
          graph: graphServiceRef,
          logger: coreServices.rootLogger,
          mirror: mirrorServiceRef,
        },
        factory: createMicrofrontendIndex,
      }),
  });
