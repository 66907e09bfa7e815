import { join } from 'node:path';
import { readPem, readText } from './files';
import type { ClusterConnection } from './types';

const SERVICE_ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';

export type PodConnector = () => Promise<ClusterConnection>;

/** Connects to the cluster that this process runs in, if it runs in a pod. */
export function podConnector(
  env: NodeJS.ProcessEnv,
  folder = SERVICE_ACCOUNT_FOLDER,
): PodConnector | undefined {
  const host = env.KUBERNETES_SERVICE_HOST?.trim();
  const port = env.KUBERNETES_SERVICE_PORT?.trim();
  if (!host || !port) return undefined;
  return async () => ({
    url: `https://${host.includes(':') ? `[${host}]` : host}:${port}`,
    token: await readText(join(folder, 'token'), 'service account token'),
    ca: await readPem('CA certificate', undefined, join(folder, 'ca.crt')),
  });
}
