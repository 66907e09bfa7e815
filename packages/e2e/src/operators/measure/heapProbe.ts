// Runs inside the Backstage that is measured.
import {
  coreServices,
  createBackendPlugin,
} from '@backstage/backend-plugin-api';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

export default createBackendPlugin({
  pluginId: 'heap',
  register(env) {
    env.registerInit({
      deps: { httpRouter: coreServices.httpRouter },
      async init({ httpRouter }) {
        setFlagsFromString('--expose-gc');
        const collect = runInNewContext('gc') as () => void;
        httpRouter.use((_request, response) => {
          collect();
          response.json({
            heapMiB: Math.round(process.memoryUsage().heapUsed / 2 ** 20),
            peakRssMiB: Math.round(process.resourceUsage().maxRSS / 2 ** 10),
          });
        });
      },
    });
  },
});
