import { settingsWith } from '../../workloads/__testUtils__/fleet';
import { workloadKinds } from '../../providers/workloadKinds';
import { rolloutDetails } from '../details';

export const project = (kind, raw) =>
  workloadKinds(settingsWith())
    .find(spec => spec.kind === kind)
    .project(raw);

/** A Rollout on its way from the hash `old` to `new`. */
export const rollout = (strategy, status = {}, spec = {}) =>
  project('Rollout', {
    metadata: { name: 'cart', uid: 'u', resourceVersion: '7', generation: 2 },
    spec: { replicas: 4, strategy, ...spec },
    status: {
      currentPodHash: 'new',
      stableRS: 'old',
      availableReplicas: 4,
      currentStepIndex: 0,
      ...status,
    },
  });

export const detailsOf = (workload, parts = {}) =>
  rolloutDetails(workload.rollout, {
    replicaSets: [],
    runs: [],
    experiments: [],
    images: [],
    ...parts,
  });

export const pausedBy = reason => ({
  controllerPause: true,
  pauseConditions: [{ reason, startTime: '2026-01-01T00:00:00Z' }],
});
