/**
 * Reaches a kubeconfig's clusters as the mirror would, without a Backstage.
 *
 * @packageDocumentation
 */
import { kubeconfigSupplier } from './clusters/kubeconfigSupplier';
import { ApiClient } from './mirror/ApiClient';
import { requestOnce } from './mirror/request';
import { FIXED_SETTINGS } from './mirror/settings';
import type { ClusterRequest } from './mirror/types';

export type { ClusterRequest };

/** @public */
export interface KubeconfigCluster {
  /** The context's name. */
  name: string;
  /** Resolves with any HTTP status; rejects when the cluster gives no answer. */
  request(request: ClusterRequest): Promise<{ status: number; body: unknown }>;
}

/**
 * One cluster per context. None is contacted before its first request.
 *
 * @public
 */
export async function openKubeconfig(
  path: string,
  { timeoutMs, warn }: { timeoutMs: number; warn(message: string): void },
): Promise<KubeconfigCluster[]> {
  const { signal } = new AbortController();
  const limits = { ...FIXED_SETTINGS, stallMs: timeoutMs };
  const supplier = kubeconfigSupplier(path, { timeoutMs, signal });
  return (await supplier.getClusters()).map(supplied => {
    const { name } = supplied;
    const api = new ApiClient({
      cluster: () => supplied,
      logger: { warn },
      stallMs: timeoutMs,
      onMoved() {},
    });
    return {
      name,
      request: request => requestOnce({ name, api, signal }, request, limits),
    };
  });
}
