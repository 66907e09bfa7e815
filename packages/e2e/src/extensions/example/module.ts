import { createBackendModule } from '@backstage/backend-plugin-api';
import {
  capstanDeliveryProvidersExtensionPoint,
  capstanRolloutProvidersExtensionPoint,
  capstanWorkloadKindsExtensionPoint,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { shipper } from './shipper';
import { stepper } from './stepper';
import { worker } from './worker';

export default createBackendModule({
  pluginId: 'capstan',
  moduleId: 'example',
  register(env) {
    env.registerInit({
      deps: {
        delivery: capstanDeliveryProvidersExtensionPoint,
        rollouts: capstanRolloutProvidersExtensionPoint,
        workloads: capstanWorkloadKindsExtensionPoint,
      },
      async init({ delivery, rollouts, workloads }) {
        delivery.addDeliveryProvider(shipper);
        rollouts.addRolloutProvider(stepper);
        workloads.addWorkloadKind(worker);
      },
    });
  },
});
