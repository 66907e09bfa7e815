import { createBackendModule } from '@backstage/backend-plugin-api';
import {
  capstanCompositionProvidersExtensionPoint,
  clusterKindNamed,
  conditionVerdict,
  deletionVerdict,
  findCondition,
  identityOf,
  listAt,
  stringAt,
  unlessOutdated,
  unreportedVerdict,
  type CompositionProvider,
  type Verdict,
} from '@capstan-gitops/backstage-plugin-capstan-node';

const GROUP = 'kits.example.com';

function verdictOf(raw: unknown): Verdict {
  const built = findCondition(raw, 'Built');
  if (!built) return unreportedVerdict(raw);
  const health = stringAt(built, 'status') === 'True' ? 'healthy' : 'degraded';
  return unlessOutdated(conditionVerdict(health, built), raw, built);
}

const assembler: CompositionProvider = {
  id: 'assembler',
  title: 'Assembler',

  definitionKind: {
    ...clusterKindNamed('example.com', 'Blueprint', 'v1'),
    project: raw => ({
      ...identityOf(raw),
      verdict: { health: 'healthy' },
      kinds: [
        {
          role: 'instance',
          group: GROUP,
          kind: stringAt(raw, 'spec', 'kind') ?? '',
          versions: ['v1'],
          namespaced: true,
        },
      ],
    }),
  },

  readInstance: raw => ({
    verdict: deletionVerdict(raw) ?? verdictOf(raw),
    parts: listAt(raw, 'status', 'pieces').map(piece => ({
      group: stringAt(piece, 'group') ?? '',
      kind: stringAt(piece, 'kind') ?? '',
      name: stringAt(piece, 'name') ?? '',
      namespace: identityOf(raw).namespace,
    })),
  }),

  makerOf({ labels }) {
    const uid = labels['example.com/kit-uid'];
    return uid ? { uid, group: GROUP } : undefined;
  },
};

export default createBackendModule({
  pluginId: 'capstan',
  moduleId: 'assembler',
  register(env) {
    env.registerInit({
      deps: { compositions: capstanCompositionProvidersExtensionPoint },
      async init({ compositions }) {
        compositions.addCompositionProvider(assembler);
      },
    });
  },
});
