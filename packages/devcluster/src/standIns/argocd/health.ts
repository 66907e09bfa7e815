import type { KubeObject } from '../../kubernetes/objects';

export type Watched = KubeObject<
  { replicas?: number },
  { phase?: string; readyReplicas?: number }
>;

export const WATCHED_PATHS = [
  '/apis/apps/v1/deployments',
  '/apis/apps/v1/statefulsets',
  '/apis/argoproj.io/v1alpha1/rollouts',
];

const WORST_FIRST = ['Degraded', 'Progressing', 'Suspended'];

/** A rough form of Argo CD's health checks. */
export function healthOf({ kind, spec, status }: Watched): string {
  if (kind === 'Rollout') {
    return status?.phase === 'Paused'
      ? 'Suspended'
      : (status?.phase ?? 'Progressing');
  }
  return (status?.readyReplicas ?? 0) < (spec?.replicas ?? 1)
    ? 'Progressing'
    : 'Healthy';
}

export function worstOf(healths: (string | undefined)[]): string {
  return WORST_FIRST.find(health => healths.includes(health)) ?? 'Healthy';
}
