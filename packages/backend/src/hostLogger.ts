import { createConfigSecretEnumerator } from '@backstage/backend-defaults/rootConfig';
import { WinstonLogger } from '@backstage/backend-defaults/rootLogger';
import {
  coreServices,
  createServiceFactory,
} from '@backstage/backend-plugin-api';
import { loadConfigSchema } from '@backstage/config-loader';

const PACKAGES_WITH_SECRETS = [
  '@backstage/backend-defaults',
  '@backstage/integration',
  '@backstage/plugin-kubernetes-backend',
];

/**
 * The stock logger finds the secrets to redact by compiling the config schema of every
 * workspace package, which takes seconds at each start. This one reads only a few.
 */
export const hostLogger = createServiceFactory({
  service: coreServices.rootLogger,
  deps: { config: coreServices.rootConfig },
  async factory({ config }) {
    const logger = WinstonLogger.create({
      meta: { service: 'backstage' },
      level: config.getOptionalString('backend.logger.level'),
    });
    if (config.getOptionalBoolean('host.redactSecrets') === false)
      return logger;
    const schema = await loadConfigSchema({
      dependencies: PACKAGES_WITH_SECRETS,
      excludePackageDependencies: true,
    });
    const secretsIn = await createConfigSecretEnumerator({ logger, schema });
    logger.addRedactions(secretsIn(config));
    return logger;
  },
});
