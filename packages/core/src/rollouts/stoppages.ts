import type {
  Delivery,
  Diagnosis,
  ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';

/** An object whose failure keeps a workload from getting its changes. */
export interface Stoppage {
  cause: ObjectRef;
  /** Set for one that only fetches. Such failures often pass, so they must last longer to be news. */
  isSource?: boolean;
  /** Ready to show to the workload's team. */
  reason: string;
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
): Stoppage[] | 'unsettled' {
  if (!delivery) return [];
  if (given?.length) return given;
  const { cluster, namespace, kind, name, health, sync } = delivery;
  if (diagnosis && !given) {
    const reason = `${diagnosis.title}. ${diagnosis.message}`;
    return [{ cause: { cluster, namespace, kind, name }, reason }];
  }
  // With a tool that compares, the health is that of the workloads.
  const isSettled = sync
    ? sync === 'synced' || sync === 'out-of-sync'
    : health === 'healthy' || health === 'degraded';
  return isSettled ? [] : 'unsettled';
}
