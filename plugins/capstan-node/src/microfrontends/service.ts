import {
  coreServices,
  createServiceFactory,
  createServiceRef,
} from '@backstage/backend-plugin-api';
import { readCapstanConfig } from '../config/readCapstanConfig';
import { mirrorServiceRef } from '../mirror/service';
import { MicrofrontendIndex } from './MicrofrontendIndex';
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
          logger: coreServices.rootLogger,
          mirror: mirrorServiceRef,
        },
        factory: ({ config, logger, mirror }) =>
          new MicrofrontendIndex(mirror, readCapstanConfig(config), logger),
      }),
  });
