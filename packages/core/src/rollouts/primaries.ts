import type { Versions } from '@capstan-gitops/backstage-plugin-capstan-common';
import { sameItems } from '../collections';
import type { WorkloadStatus } from '../workloads/model';

type Standing = Pick<WorkloadStatus, 'health' | 'message'>;

/**
 * The health of a target and its primary together. The target's own says nothing,
 * since it is scaled to zero between releases.
 */
export function healthWithPrimary(
  release: Standing | undefined,
  primary: Standing,
): Standing {
  const isWorse =
    release?.health === 'healthy'
      ? primary.health !== 'healthy'
      : primary.health === 'degraded' && release?.health !== 'degraded';
  const { health, message } = !release || isWorse ? primary : release;
  return { health, message };
}

/** What a primary serves, beside what its target asks for. */
export function versionsWithPrimary(
  { images, replicas }: WorkloadStatus,
  primary: WorkloadStatus,
  served: Versions | undefined,
): Versions | undefined {
  if (sameItems(images, primary.images)) return served;
  const state = replicas?.desired ? 'coming' : 'idle';
  return { serving: served?.serving, next: { images, state } };
}
