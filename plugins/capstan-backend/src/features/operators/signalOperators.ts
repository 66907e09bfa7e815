import { objectKey } from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import type { OperatorServices } from './services';

/** Leases, Events and the catalog are not watched, so pages are told to read them again. */
const REREAD_MS = 15_000;
const COMPARE_MS = 200;

/** Says what changed about operators and custom resources. Returns the function that stops it. */
export function signalOperators(services: OperatorServices): () => void {
  const { operators, replicaSets, subscriptions, workloads } = services;
  const changedAll = () => {
    subscriptions.changed('resources');
    subscriptions.changed('operators');
  };

  /** By cluster: its CRDs when pages were last told. */
  const compared = new Map<string, unknown>();
  const comparing = new Set<string>();
  /** Any new workload might run a CRD. Few do, so pages are told only if the CRDs differ. */
  function compareSoon(cluster: string): void {
    const isRead = subscriptions.hasAny('resources', 'operators');
    if (!isRead) compared.delete(cluster);
    if (!isRead || comparing.has(cluster)) return;
    comparing.add(cluster);
    setTimeout(() => {
      comparing.delete(cluster);
      const crds = operators.cluster(cluster)?.crds();
      if (isDeepStrictEqual(crds, compared.get(cluster))) return;
      compared.set(cluster, crds);
      changedAll();
    }, COMPARE_MS).unref();
  }

  const timer = setInterval(
    () => subscriptions.changed('operators'),
    REREAD_MS,
  );
  const stops = [
    () => clearInterval(timer),
    operators.onChange(change => {
      const { reattributed, isOperatorPart, tieKeys, detailKeys, workload } =
        change;
      if (reattributed) compareSoon(reattributed);
      if (isOperatorPart) changedAll();
      if (tieKeys) subscriptions.changed('operators');
      subscriptions.changed('resources', {
        keys: tieKeys ?? detailKeys,
        objects: workload && [workload],
      });
    }),
    workloads.graph.onChange(({ objects }) => {
      if (objects.some(it => subscriptions.shows('operators', objectKey(it))))
        changedAll();
    }),
    replicaSets?.mirrored.subscribe(({ cluster, after }) => {
      if (!after?.owner) return;
      const owner = { ...after.owner, cluster, namespace: after.namespace };
      subscriptions.changed('operators', { keys: [objectKey(owner)] });
    }),
  ];
  return () => stops.forEach(stop => stop?.());
}
