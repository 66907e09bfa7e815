import { createBackendModule } from '@backstage/backend-plugin-api';
import {
  capstanDeliveryExtensionPoint,
  capstanRolloutExtensionPoint,
  capstanWorkloadKindsExtensionPoint,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { shipper } from './shipper';
import { stepper } from './stepper';

export default createBackendModule({
  pluginId: 'capstan',
  moduleId: 'example',
  register(env) {
    env.registerInit({
      deps: {
        delivery: capstanDeliveryExtensionPoint,
        rollouts: capstanRolloutExtensionPoint,
        workloads: capstanWorkloadKindsExtensionPoint,
      },
      async init({ delivery, rollouts, workloads }) {
        delivery.addDeliveryProvider(shipper);
        rollouts.addRolloutProvider(stepper);
        workloads.addWorkloadKind({
          kind: 'Worker',
          group: 'example.com',
          versions: ['v1'],
          plural: 'workers',
        });
      },
    });
  },
});
