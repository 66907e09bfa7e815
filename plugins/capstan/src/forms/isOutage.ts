import type { LiveSnapshot } from '../live/LiveQuery';

/** Whether a view that is often left out must appear to say that it failed. */
export function isOutage(failure: LiveSnapshot<unknown>['failure']): boolean {
  return failure !== undefined && !failure.forbidden && !failure.switchedOff;
}
