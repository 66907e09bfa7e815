import { KubeError } from '../kubernetes/AdminClient';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import { inBackground, type Running } from '../support/lifecycle';
import { messageOf } from '../support/waitFor';
import { keepWatching } from './keepWatching';
import { type Pod, requiredNodeOf, statusOf } from './podStatus';

/**
 * A stand-in for the scheduler and the kubelet: it registers Nodes, binds pods to them,
 * reports them ready and completes their deletion. No container runs. An image that ends
 * in `broken` never starts. The control plane needs `controllerManager: true`.
 */
export async function startPodStandIn(
  cluster: ControlPlane,
  options: { nodes?: number } = {},
): Promise<Running> {
  const { admin } = cluster;
  const nodes = Array.from(
    { length: options.nodes ?? 2 },
    (_, index) => `${cluster.name}-node-${index + 1}`,
  );
  for (const name of nodes) {
    const labels = {
      'kubernetes.io/hostname': name,
      'kubernetes.io/os': 'linux',
      'kubernetes.io/arch': 'amd64',
    };
    const node = { apiVersion: 'v1', kind: 'Node', metadata: { name, labels } };
    const conditions = [{ type: 'Ready', status: 'True', reason: 'StandIn' }];
    await admin.apply(node);
    await admin.patchStatus(node, { conditions });
  }

  let bound = 0;

  // Takes one step. The change comes back as an event, which prompts the next.
  async function advance(pod: Pod) {
    const { name, namespace, uid, resourceVersion } = pod.metadata;
    if (pod.metadata.deletionTimestamp) {
      if (pod.metadata.deletionGracePeriodSeconds === 0) return;
      await admin.delete(pod, {
        gracePeriodSeconds: 0,
        preconditions: { uid },
      });
    } else if (!pod.spec?.nodeName) {
      const node = requiredNodeOf(pod) ?? nodes[bound++ % nodes.length];
      const path = `/api/v1/namespaces/${namespace}/pods/${name}/binding`;
      const target = { kind: 'Node', name: node };
      const body = { metadata: { name, uid }, target };
      await admin.request('POST', path, { body });
    } else if (!pod.status?.startTime) {
      const status = statusOf(pod, new Date().toISOString());
      await admin.patch(
        pod,
        { metadata: { resourceVersion }, status },
        { subresource: 'status' },
      );
    }
  }

  async function onPod(pod: Pod, deleted: boolean) {
    if (deleted) return;
    await advance(pod).catch(error => {
      if (!(error instanceof KubeError) || error.status >= 429) throw error;
      // After these two, a newer event for the pod is on its way.
      if (error.status === 404 || error.status === 409) return;
      console.error(`Pod stand-in of ${cluster.name}: ${messageOf(error)}`);
    });
  }

  return inBackground(signal => [
    keepWatching(admin, '/api/v1/pods', signal, onPod),
  ]);
}
