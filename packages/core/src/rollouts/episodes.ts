import type { Workload } from '../workloads/model';

/**
 * A stretch of time in which a rollout needs its owner.
 *
 * @public
 */
export interface Episode {
  type: 'degraded' | 'waiting';
  /** The same throughout the episode. */
  id: string;
  reason?: string;
}

/**
 * The episode that a workload is in, or `over`. While its controller has yet
 * to see a change, as after every scaling, it is `unclear`.
 *
 * @public
 */
export function episodeOf({
  uid,
  status,
  rollout,
}: Workload): Episode | 'over' | 'unclear' {
  const { health, message, update } = status;
  if (!rollout) {
    return health === 'degraded' && update?.stalled
      ? { type: 'degraded', id: `${uid} degraded`, reason: message }
      : 'over';
  }
  const { currentHash, stepIndex, pause, reported, aborted } = rollout;
  if (health === 'degraded') {
    const id = `${uid} degraded ${currentHash}`;
    return { type: 'degraded', id, reason: message };
  }
  if (pause?.needsPerson && !aborted && !rollout.promoteFull) {
    const id = `${uid} waiting ${currentHash} ${stepIndex} ${pause.label}`;
    return { type: 'waiting', id, reason: pause.label };
  }
  return aborted || reported.phase === 'Degraded' ? 'unclear' : 'over';
}
