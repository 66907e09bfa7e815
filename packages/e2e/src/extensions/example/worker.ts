import type { WorkloadKind } from '@capstan-gitops/backstage-plugin-capstan-node';
import { z } from 'zod';

const schema = z.object({
  spec: z.object({ pod: z.unknown() }),
  status: z.object({ phase: z.string() }).optional(),
});

export const worker: WorkloadKind = {
  group: 'example.com',
  kind: 'Worker',
  plural: 'workers',
  versions: ['v1'],
  podTemplate: object => schema.parse(object).spec.pod,
  status(object) {
    const phase = schema.parse(object).status?.phase;
    if (!phase) return { health: 'unknown' };
    const health = phase === 'Running' ? 'healthy' : 'degraded';
    return { health, message: phase };
  },
};
