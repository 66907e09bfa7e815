import { coreServices } from '@backstage/backend-plugin-api';
import { podConnector } from '../clusters/pod';
import { rootServiceRef } from '../rootServiceRef';
import { startMirror } from './startMirror';
import type { MirrorService } from './types';

/**
 * The mirror of this backend process, shared by all its plugins.
 *
 * @public
 */
export const mirrorServiceRef = rootServiceRef('capstan.mirror', {
  deps: {
    config: coreServices.rootConfig,
    lifecycle: coreServices.rootLifecycle,
    logger: coreServices.rootLogger,
  },
  async factory({ config, lifecycle, logger }): Promise<MirrorService> {
    const { mirror, afterStartup } = await startMirror({
      config,
      logger: logger.child({ service: 'capstan-mirror' }),
      kubeconfigPath: process.env.KUBECONFIG_PATH,
      pod: podConnector(process.env),
    });
    lifecycle.addStartupHook(afterStartup);
    lifecycle.addShutdownHook(() => mirror.stop());
    return mirror;
  },
});
