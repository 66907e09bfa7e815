import type { Health } from '@capstan-gitops/backstage-plugin-capstan-common';
import { stringAt } from '../../kubernetes';
import { podCounts, replicasOf } from '../../workloads/status';
import type { WorkloadReaders } from '../../workloads/model';
import { rolloutPhase } from './phase';

const PHASE_HEALTH = new Map<string, Health>([
  ['Healthy', 'healthy'],
  ['Progressing', 'progressing'],
  ['Paused', 'paused'],
  ['Degraded', 'degraded'],
]);

export const rolloutReaders: WorkloadReaders = {
  workloadRef(raw) {
    const name = stringAt(raw, 'spec', 'workloadRef', 'name');
    const kind = stringAt(raw, 'spec', 'workloadRef', 'kind') ?? 'Deployment';
    return name ? { kind, name } : undefined;
  },
  status(raw) {
    const { phase, message } = rolloutPhase(raw);
    const health = PHASE_HEALTH.get(phase);
    return {
      replicas: replicasOf(raw),
      health: health ?? 'unknown',
      message: health ? message : (message ?? phase),
      // The phase and its message already say why an update has stopped.
      update: podCounts(raw),
    };
  },
};
