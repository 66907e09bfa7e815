import type { KubeObject } from '@capstan-gitops/devcluster';

/** An object's state in one line, such as `ACTIVE Ready=True/Ready`, with its conditions in order. */
export function outlineOf({ kind, metadata, status }: KubeObject<any, any>) {
  if (kind === 'Deployment') {
    const isBehind = status?.observedGeneration !== metadata.generation;
    return isBehind
      ? 'behind'
      : `${status.availableReplicas ?? 0}/${status.replicas ?? 0} available`;
  }
  const conditions = (status?.conditions ?? []).map(
    it =>
      `${it.type}=${it.status}/${it.reason}${
        it.observedGeneration < metadata.generation ? '(old)' : ''
      }`,
  );
  return [
    metadata.deletionTimestamp && 'deleting',
    status?.state,
    ...conditions.sort(),
  ]
    .filter(Boolean)
    .join(' ');
}

/** Each object's outline by key. A Deployment's tells of failing pods, and any of its warnings. */
export function outline(objects: Record<string, KubeObject<any, any>>) {
  const all = Object.values(objects) as any[];
  const warningsOf = ({ metadata }) =>
    all
      .filter(it => it.involvedObject?.uid === metadata.uid)
      .map(it => `warned:${it.reason}`);
  const waitingOf = ({ kind, metadata }) =>
    kind === 'Deployment' &&
    all
      .filter(it => it.kind === 'Pod')
      .filter(it => it.metadata.labels.app === metadata.name)
      .map(it => it.status.containerStatuses?.[0].state.waiting?.reason)
      .find(Boolean);
  return Object.fromEntries(
    Object.entries(objects).map(([key, object]) => [
      key,
      [outlineOf(object), waitingOf(object), ...new Set(warningsOf(object))]
        .filter(Boolean)
        .join(' ') || 'exists',
    ]),
  );
}
