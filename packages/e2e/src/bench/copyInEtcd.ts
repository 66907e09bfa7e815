import type { KubeObject } from '@capstan-gitops/devcluster';
import type { BenchCluster } from './BenchCluster';
import { workloadAt } from './manifests';
import { progress } from './progress';
import { inParallel } from './sampling';

/** Of nine objects each, and etcd takes 128 writes in a transaction. */
const WORKLOADS_PER_TRANSACTION = 14;

/** Where each kind is in the API, and under `/registry` in etcd. */
const KINDS = [
  ['/apis/apps/v1', 'deployments', 'deployments'],
  ['/api/v1', 'services', 'services/specs'],
  ['/apis/apps/v1', 'replicasets', 'replicasets'],
  ['/api/v1', 'pods', 'pods'],
  ['/apis/discovery.k8s.io/v1', 'endpointslices', 'endpointslices'],
  [
    '/apis/wgpolicyk8s.io/v1alpha2',
    'policyreports',
    'wgpolicyk8s.io/policyreports',
  ],
];

/** The first workload's objects as the API server stores them, with their keys. */
async function readOriginals({ controlPlane, workloads }: BenchCluster) {
  const { namespace } = workloads[0];
  const originals: [key: string, value: string][] = [];
  for (const [root, plural, folder] of KINDS) {
    const path = `${root}/namespaces/${namespace}/${plural}`;
    for (const { metadata } of await controlPlane.admin.list(path)) {
      // Unlike an item of a list, a single object has its kind.
      const object = await controlPlane.admin.request<KubeObject<object>>(
        'GET',
        `${path}/${metadata.name}`,
      );
      delete object.metadata.resourceVersion;
      // An address would have to be allocated, so the copies are headless.
      if (object.kind === 'Service')
        object.spec = {
          ...object.spec,
          clusterIP: 'None',
          clusterIPs: ['None'],
        };
      const key = `/registry/${folder}/${namespace}/${metadata.name}`;
      originals.push([key, JSON.stringify(object)]);
    }
  }
  return originals;
}

function copyOf(text: string, index: number): string {
  const [first, copy] = [0, index].map(workloadAt);
  const uidEnd = index.toString(16).padStart(12, '0');
  return text
    .replaceAll(first.name, copy.name)
    .replaceAll(first.namespace, copy.namespace)
    .replaceAll(first.owner, copy.owner)
    .replaceAll('report-0', `report-${index}`)
    .replace(/("uid":"[\da-f-]{24})[\da-f]{12}/g, (_, start) => start + uidEnd);
}

/** Stores keys and values behind the API server's back, in one transaction. */
export async function putInEtcd(
  { controlPlane }: BenchCluster,
  entries: string[][],
): Promise<void> {
  const success = entries.map(([key, value]) => ({
    requestPut: { key: btoa(key), value: btoa(value) },
  }));
  const response = await fetch(`${controlPlane.etcdUrl}/v3/kv/txn`, {
    method: 'POST',
    body: JSON.stringify({ success }),
  });
  const answer = await response.text();
  if (!response.ok) throw new Error(`etcd refused a write: ${answer}`);
}

/**
 * Grows a cluster with one workload by writing copies straight into etcd, which is
 * many times quicker than creating them. The real API server then serves them.
 */
export async function copyInEtcd(
  cluster: BenchCluster,
  total: number,
): Promise<void> {
  const originals = await readOriginals(cluster);
  const indexes = [...Array(total).keys()].slice(1);
  const added = indexes.map(workloadAt);
  await cluster.createNamespaces(added);
  const batches = Map.groupBy(indexes, index =>
    Math.floor(index / WORKLOADS_PER_TRANSACTION),
  );
  await inParallel([...batches.values()], async batch => {
    await putInEtcd(
      cluster,
      batch.flatMap(index =>
        originals.map(entry => entry.map(text => copyOf(text, index))),
      ),
    );
    if (batch.some(it => it % 10_000 === 0))
      progress(`Copied ${batch[0]} workloads`);
  });
  for (const workload of added) cluster.workloads.push(workload);
}
