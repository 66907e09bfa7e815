import { createBackendModule } from '@backstage/backend-plugin-api';
import {
  capstanDeliveryProvidersExtensionPoint,
  capstanRolloutProvidersExtensionPoint,
  identityOf,
} from '@capstan-gitops/backstage-plugin-capstan-node';

const DEPLOYMENT = { group: 'apps', kind: 'Deployment' };

/** Throws for a workload whose label `example.com/throws-in` names the function. */
function failIn(name: string, { labels }) {
  if (labels['example.com/throws-in'] === name)
    throw new Error(`The stand-in's ${name} is broken`);
}

/** Providers with bugs. Each Deployment that has the label steers itself. */
export default createBackendModule({
  pluginId: 'capstan',
  moduleId: 'faulty',
  register(env) {
    env.registerInit({
      deps: {
        delivery: capstanDeliveryProvidersExtensionPoint,
        rollouts: capstanRolloutProvidersExtensionPoint,
      },
      async init({ delivery, rollouts }) {
        delivery.addDeliveryProvider({
          id: 'faulty-delivery',
          title: 'Faulty delivery',
          read: workload => failIn('delivery', workload),
        });
        rollouts.addRolloutProvider({
          id: 'faulty-rollout',
          title: 'Faulty rollout',
          steeringKind: {
            ...DEPLOYMENT,
            versions: ['v1'],
            plural: 'deployments',
            namespaced: true,
            optional: false,
            project: raw =>
              raw.metadata.labels?.['example.com/throws-in'] && {
                ...identityOf(raw),
                labels: raw.metadata.labels,
                resourceVersion: raw.metadata.resourceVersion,
              },
          },
          steers: [DEPLOYMENT],
          workloadOf: it =>
            failIn('workloadOf', it) ?? { ...DEPLOYMENT, name: it.name },
          status: it => failIn('status', it) ?? { health: 'healthy' },
          read: it => failIn('read', it) ?? { rollout: { strategy: 'other' } },
          actions: {
            names: ['restart'],
            rules: [],
            available: ({ object }) =>
              failIn('available', object) ?? { offers: [] },
          },
        });
      },
    });
  },
});
