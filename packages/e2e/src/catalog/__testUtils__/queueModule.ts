import { createBackendModule } from '@backstage/backend-plugin-api';
import {
  createKindEntitySource,
  capstanEntitySourcesExtensionPoint,
  identityOf,
  mirrorServiceRef,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { z } from 'zod';

const queue = z.object({
  spec: z.object({ description: z.string().optional() }),
});

export default createBackendModule({
  pluginId: 'catalog',
  moduleId: 'queues',
  register(env) {
    env.registerInit({
      deps: {
        mirror: mirrorServiceRef,
        sources: capstanEntitySourcesExtensionPoint,
      },
      async init({ mirror, sources }) {
        const kind = mirror.watch({
          group: 'queues.example.com',
          kind: 'Queue',
          plural: 'queues',
          versions: ['v1'],
          namespaced: true,
          optional: true,
          project: raw => ({ ...identityOf(raw), ...queue.parse(raw).spec }),
        });
        sources.addEntitySource(
          createKindEntitySource({
            id: 'queues',
            kind,
            entityOf: ({ name, description }) => ({
              apiVersion: 'backstage.io/v1alpha1',
              kind: 'Resource',
              metadata: { name, description },
              spec: { type: 'queue' },
            }),
          }),
        );
      },
    });
  },
});
