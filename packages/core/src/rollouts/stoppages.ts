import type {
  Delivery,
  Diagnosis,
  ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';

/** One object that keeps a workload from getting its changes. */
export interface Stoppage {
  /** The delivering object, or a source behind it. */
  cause: ObjectRef;
  isSource: boolean;
  reason: string;
}

const refOf = ({ cluster, namespace, kind, name }: ObjectRef) => ({
  cluster,
  namespace,
  kind,
  name,
});

/**
 * What stops a delivery. `unsettled` is one that shows no failure while it is
 * tried again or suspended, so that an earlier failure may still hold.
 *
 * @param diagnosis - The delivery's own failure, if that concerns the workload.
 */
export function stoppagesOf(
  delivery: Delivery | undefined,
  diagnosis: Diagnosis | undefined,
): Stoppage[] | 'unsettled' {
  if (!delivery) return [];
  const { health, sync, chain = [], title } = delivery;
  // With a tool that compares, the health is that of the workloads.
  if (!sync && health === 'paused') return 'unsettled';
  const stoppages = chain
    .filter(it => it.role === 'source' && it.health === 'degraded')
    .map(it => ({
      cause: refOf(it),
      isSource: true,
      reason: `${title} cannot fetch the source${it.message ? `: ${it.message}` : '.'}`,
    }));
  const repeatsSource = chain.some(
    it =>
      it.role === 'source' &&
      it.health === 'degraded' &&
      it.message &&
      diagnosis?.message.includes(it.message),
  );
  if (diagnosis && !repeatsSource) {
    const reason = `${diagnosis.title}. ${diagnosis.message}`;
    stoppages.push({ cause: refOf(delivery), isSource: false, reason });
  }
  const isSettled = sync
    ? sync === 'synced' || sync === 'out-of-sync'
    : health === 'healthy' || health === 'degraded';
  return stoppages.length > 0 || isSettled ? stoppages : 'unsettled';
}
