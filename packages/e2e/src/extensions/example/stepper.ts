import {
  identityOf,
  type KindSpec,
  type RolloutProvider,
  type SteeringObject,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { z } from 'zod';

const canaryFields = z.object({
  metadata: z.object({ resourceVersion: z.string() }),
  spec: z.object({ deployment: z.string() }),
  status: z
    .object({
      phase: z.enum(['Progressing', 'Waiting', 'Succeeded', 'Failed']),
      revision: z.string(),
      weight: z.number(),
      finishedAt: z.string().optional(),
    })
    .default({ phase: 'Progressing', revision: '', weight: 0 }),
});

type Canary = SteeringObject & Omit<z.infer<typeof canaryFields>, 'metadata'>;

const canaryKind: KindSpec<Canary> = {
  kind: 'Canary',
  group: 'example.com',
  versions: ['v1'],
  plural: 'canaries',
  namespaced: true,
  optional: true,
  project(raw) {
    const { metadata, spec, status } = canaryFields.parse(raw);
    return { ...identityOf(raw), ...metadata, spec, status };
  },
};

const DEPLOYMENT = { group: 'apps', kind: 'Deployment' };
const WAITING = 'Waiting for approval';
const HEALTH = {
  Progressing: 'progressing',
  Waiting: 'paused',
  Succeeded: 'healthy',
  Failed: 'degraded',
} as const;

export const stepper: RolloutProvider<Canary> = {
  id: 'stepper',
  title: 'Stepper',
  steeringKind: canaryKind,
  steers: [DEPLOYMENT],
  workloadOf: ({ spec }) => ({ ...DEPLOYMENT, name: spec.deployment }),
  targetOfPrimary: name => /^(.+)-primary$/.exec(name)?.[1],

  status: ({ status: { phase, revision, finishedAt } }) => ({
    health: HEALTH[phase],
    revision,
    finishedAt,
    waiting: phase === 'Waiting' ? { reason: WAITING } : undefined,
  }),

  read(canary, { status: { images }, primary }) {
    const { phase, weight } = canary.status;
    const [promoted, aborted] = [phase === 'Succeeded', phase === 'Failed'];
    const state = aborted ? 'failed' : 'coming';
    return {
      versions: {
        serving: primary?.status.images,
        next: promoted ? undefined : { images, state, serves: weight > 0 },
      },
      rollout: {
        strategy: 'canary',
        strategyLabel: 'Canary',
        phase,
        promoted,
        aborted,
        weight: { target: weight, actual: weight, max: 100, basis: 'traffic' },
        pause: phase === 'Waiting' ? { label: WAITING } : undefined,
      },
    };
  },

  actions: {
    names: ['promote'],
    rules: [
      { apiGroups: ['example.com'], resources: ['canaries'], verbs: ['patch'] },
    ],
    available: ({ object }) => ({
      offers:
        object.status.phase === 'Waiting'
          ? [
              {
                name: 'promote',
                label: 'Approve',
                effect: 'Stepper copies the new revision to the primary.',
                accepted: 'Approved',
                tone: 'primary',
              },
            ]
          : [],
    }),
    run: ({ object, patch }) =>
      patch({ spec: { approved: object.status.revision } }),
  },
};
