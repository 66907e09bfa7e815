import type {
  Delivery,
  Diagnosis,
  ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey } from '../kubernetes';

/** An object whose failure keeps a workload from getting its changes. */
export interface Stoppage {
  cause: ObjectRef;
  /** Set for one that only fetches. Such failures often pass, so they must last longer to be news. */
  isSource?: boolean;
  /** Ready to show to the workload's team. */
  reason: string;
}

export interface JudgedStoppage extends Stoppage {
  /** Set if the change has arrived, and the delivering object only finds the workload unhealthy. */
  isOfHealth?: boolean;
}

/**
 * What stops a delivery. `unsettled` is one that shows no failure while it is
 * tried again or suspended, so that an earlier failure may still hold.
 *
 * @param diagnosis - The delivery's failure, if that concerns the workload.
 * @param given - What the provider says in its place.
 */
export function stoppagesOf(
  delivery: Delivery | undefined,
  diagnosis: Diagnosis | undefined,
  given?: Stoppage[],
): JudgedStoppage[] | 'unsettled' {
  if (!delivery) return [];
  const { cluster, namespace, kind, name, health, sync } = delivery;
  const cause = { cluster, namespace, kind, name };
  if (given?.length)
    return given.map(it => ({
      ...it,
      isOfHealth: !diagnosis && objectKey(it.cause) === objectKey(cause),
    }));
  if (diagnosis && !given) {
    const reason = `${diagnosis.title}. ${diagnosis.message}`;
    return [{ cause, reason }];
  }
  // With a tool that compares, the health is that of the workloads.
  const isSettled = sync
    ? sync === 'synced' || sync === 'out-of-sync'
    : health === 'healthy' || health === 'degraded';
  return isSettled ? [] : 'unsettled';
}
