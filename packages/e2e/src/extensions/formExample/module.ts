import { createBackendModule } from '@backstage/backend-plugin-api';
import {
  capstanFormSourcesExtensionPoint,
  createKindFormSource,
  identityOf,
  mirrorServiceRef,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { z } from 'zod';

const blueprint = z.object({
  spec: z.object({
    kind: z.string(),
    plural: z.string(),
    description: z.string().optional(),
    inputs: z.array(z.string()),
  }),
});

export default createBackendModule({
  pluginId: 'capstan',
  moduleId: 'blueprints',
  register(env) {
    env.registerInit({
      deps: {
        forms: capstanFormSourcesExtensionPoint,
        mirror: mirrorServiceRef,
      },
      async init({ forms, mirror }) {
        const blueprints = mirror.watch({
          group: 'example.com',
          kind: 'Blueprint',
          plural: 'blueprints',
          versions: ['v1'],
          namespaced: false,
          optional: true,
          project: raw => ({ ...identityOf(raw), ...blueprint.parse(raw) }),
        });
        const source = createKindFormSource({
          id: 'blueprints',
          mirror,
          kind: blueprints,
          formOf: ({ spec: { kind, plural, description, inputs } }) => ({
            apiTypes: { group: 'example.com', version: 'v1', kind, plural },
            description,
            namespace: '{{ .team }}',
            labels: { team: { label: 'Team', required: true } },
            fields: Object.fromEntries(inputs.map(path => [path, {}])),
          }),
        });
        forms.addFormSource(source);
      },
    });
  },
});
